# A piston compressor that is turned at constant speed, to find what its motor must deliver and
# its bearings carry. A ball and a cross at the ends of the rod leave no joint redundant, so every
# reaction is unique. slider_crank.py sizes the parts from this run.
#
#   linkwork run examples/slider_crank.yaml --set rpm=1500
model: slider_crank
gravity: [0, 0, -9.81]

parameters:
  rpm: 900
  crank: 0.04  # m
  rod: 0.16
  bore: 0.08
  clearance: 0.006
  ambient: 1.0e+5  # Pa
  delivery: 6.0e+5
  n: 1.3  # the polytropic exponent
  speed: =rpm * pi / 30
  area: =pi * bore^2 / 4

points:  # at the top dead centre
  pin: [=crank, 0, 0]
  wrist: [=crank + rod, 0, 0]
  head: [=crank + rod + clearance, 0, 0]

bodies:
  crankshaft:
    mass: 3
    inertia: [0.004, 0.006, 0.004]
    position: [-0.01, 0, 0]  # the counterweight
    shapes: [{type: cylinder, radius: 0.055, length: 0.02, position: [0, 0, 0], orientation: [1, 1, 0, 0]}]
  conrod:
    mass: 0.5
    inertia: [0.00005, 0.0016, 0.0016]
    position: [=crank + rod / 3, 0, 0]
    shapes: [{type: box, size: [=rod, 0.012, 0.02], position: [=crank + rod / 2, 0, 0]}]
  piston:
    mass: 0.6
    inertia: [0.0005, 0.0004, 0.0004]
    position: wrist
    shapes: [{type: cylinder, radius: =bore / 2, length: 0.05, orientation: [1, 0, 1, 0]}]

joints:
  main_bearing: {type: revolute, body1: crankshaft, axis: [0, 1, 0]}
  big_end: {type: spherical, body1: conrod, body2: crankshaft, location: pin}
  small_end: {type: universal, body1: conrod, body2: piston, location: wrist, axis: [0, 1, 0], child_axis: [0, 0, 1]}
  liner: {type: prismatic, body1: piston, location: wrist, axis: [1, 0, 0]}

measures:
  angle: {type: angle, body1: crankshaft, axis: [0, 1, 0]}
  room: {type: distance, body1: piston, point1: wrist, point2: head}
  growth: {type: distance_rate, body1: piston, point1: wrist, point2: head}

drivers:
  motor: {measure: angle, motion: speed * t}

forces:
  gas:  # it expands until the inlet opens, and is compressed until the outlet does
    type: expression_force
    body1: piston
    direction: [-1, 0, 0]
    force: >-
      area * (if_else(growth > 0,
                      max(ambient, delivery * (clearance / room)^n),
                      min(delivery, ambient * ((clearance + 2 * crank) / room)^n)) - ambient)

solver: {type: precise, end_time: =60 / rpm, output_step: =60 / rpm / 720}

checks:
  values:
    - name: the piston's acceleration at the top
      channel: piston.Rddot_x
      value: =-crank * speed^2 * (1 + crank / rod)
      tolerance: 1.0e-3
