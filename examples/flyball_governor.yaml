# A flyball governor whose coupler rods are stiff, heavily damped springs. Each arm is a rod of
# 0.3 kg and 1 m, with 5 kg at its end.
#
# Problem A05 of the IFToMM Library of Computational Benchmark Problems, after Gonzalez, Dopico,
# Lugris and Cuadrado (2006). The references are the library's result by F. Gonzalez.
#
#   linkwork check examples/flyball_governor.yaml --run
model: flyball_governor
gravity: [0, 0, -9.81]

parameters:
  spin: =2 * pi
  droop: =pi / 6
  centre: =(0.3 * 0.5 + 5) / 5.3  # of an arm's mass, from its hinge
  swing: =0.3 / 3 + 5 - 5.3 * centre^2  # its moment about that
  speed: =spin * (0.05 + centre * cos(droop))

frames:  # x runs along each arm
  right: {origin: [0.05, 0, 1], z: [=sin(droop), 0, =cos(droop)], x: [1, 0, 0]}
  left: {origin: [-0.05, 0, 1], z: [=-sin(droop), 0, =cos(droop)], x: [-1, 0, 0]}

points:
  right_centre: {in: right, local: [=centre, 0, 0]}
  right_middle: {in: right, local: [0.5, 0, 0]}
  left_centre: {in: left, local: [=centre, 0, 0]}
  left_middle: {in: left, local: [0.5, 0, 0]}

bodies:
  shaft:
    position: [0, 0, 0.5]
    angular_velocity: [0, 0, =spin]
    shapes: [{type: box, size: [0.01, 0.01, 1], density: 3000}]
  slider:
    position: [0, 0, 0.5]
    angular_velocity: [0, 0, =spin]
    shapes: [{type: box, size: 0.1, density: 3000}]
  arm_right: &arm
    mass: 5.3
    inertia: [5.0e-6, =swing + 2.5e-6, =swing + 2.5e-6]
    position: right_centre
    orientation: right
    velocity: [0, =speed, 0]
    angular_velocity: [0, 0, =spin]
    shapes:
      - {type: box, size: [1, 0.01, 0.01], frame: body, position: [=0.5 - centre, 0, 0]}
      - {type: sphere, radius: 0.06, frame: body, position: [=1 - centre, 0, 0]}
  arm_left: {<<: *arm, position: left_centre, orientation: left, velocity: [0, =-speed, 0]}

joints:
  bearing: {type: revolute, body1: shaft}
  guide: {type: prismatic, body1: slider, body2: shaft, location: [0, 0, 0.5]}
  hinge_right: {type: revolute, body1: arm_right, body2: shaft, location: right, axis: [0, 1, 0]}
  hinge_left: {type: revolute, body1: arm_left, body2: shaft, location: left, axis: [0, 1, 0]}

forces:
  right: &rod
    type: spring_damper
    body1: arm_right
    body2: slider
    point1: right_middle
    point2: [0.05, 0, 0.5]
    stiffness: 8.0e+5
    damping: 4.0e+4
  left: {<<: *rod, body1: arm_left, point1: left_middle, point2: [-0.05, 0, 0.5]}

sensors:
  probe: {body1: slider}

solver: {type: precise, end_time: 10, output_step: 0.01}

checks:
  values:
    - {channel: slider.R_z, time: 5, value: 0.53556566, tolerance: 1.0e-4}
    - {channel: slider.R_z, time: 10, value: 0.619629688, tolerance: 1.0e-4}
