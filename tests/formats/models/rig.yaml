# One of everything that formulas can read and give.
model: rig
gravity: [0, 0, -9.81]
parameters: {k: 400, rate: 3}
inputs: {gain: 0.5}
splines:
  cam: {x: [0, 0.5, 1, 2], y: [0, 0.02, 0.01, 0.05], type: zcc}
  stop: {file: stop.csv, columns: [0, 1], header_lines: 1}
bodies:
  table: {mass: 5, inertia: [0.2, 0.3, 0.4], position: [0, 0, 1]}
  arm: {mass: 1, inertia: [0.01, 0.1, 0.1], position: [0.5, 0, 1], angular_velocity: [0, 0, 30], velocity: [0, 15, 0]}
  ball: {mass: 0.5, inertia: [0.002, 0.002, 0.002], position: [2, 0, 0.1], velocity: [0.2, 0, 0]}
  drone: {mass: 1, inertia: [0.1, 0.2, 0.2], position: [0, 2, 2], orientation: [1, 0.1, 0, 0.3]}
joints:
  lift: {type: prismatic, body1: table, location: [0, 0, 1]}
  pivot: {type: revolute, body1: arm, body2: table, location: [0, 0, 1]}
measures:
  height: {type: displacement, body1: table, component: z, offset: initial}
  turn: {type: angle, body1: arm, body2: table}
  spin: {type: angular_rate, body1: arm, body2: table}
  lean: {type: direction, body1: drone, vector: [0, 0, 1], component: y}
  roll: {type: angular_velocity, body1: drone, component: x, frame: drone}
  climb: {type: velocity, body1: drone, body2: table, component: z}
  reach: {type: distance, body1: drone, body2: ball, offset: 3}
  closing: {type: distance_rate, body1: drone, body2: ball}
drivers:
  hoist: {measure: height, motion: cam(t) + 0.01 * gain, ramp: 0.75}
forces:
  thrust: {type: expression_force, body1: drone, direction: [0, 0, 1], frame: body, force: 9.81 + gain - rate * climb}
  tether: {type: expression_force, body1: drone, body2: ball, force: 0.1 * (reach + closing)}
  level: {type: expression_torque, body1: drone, axis: [1, 0, 0], torque: -lean - 0.2 * roll}
  brake: {type: curve_torque, body1: arm, body2: table, axis: [0, 0, 1], measure: spin, curve: stop, scale: -0.01, argument_scale: 0.01}
  buffer: {type: curve_force, body1: drone, direction: [1, 0, 0], measure: reach, curve: stop, scale: 0.01, enabled: false}
  strut: {type: spring_damper, body1: table, stiffness: stop, damping: =k / 100}
  floor: {type: contact, body1: ball, radius: 0.1, stiffness: 1.0e+5, damping: 1.0e+5, friction: 0.3}
  bumper: {type: contact, body1: ball, geometry: sphere_sphere, radius: 0.1, radius2: 1, point2: [4, 0, 0], stiffness: 1.0e+5}
sensors:
  imu: {body1: drone, point: [0.1, 2, 2], orientation: [1, 0, 1, 0]}
outputs:
  turns: turn / (2 * pi)
  effort: k * height + stop(gain)
checks:
  mass: {total: 7.5, tolerance: 0.01}
  values: [{name: start, channel: turns.value, value: 0, tolerance: 1.0e-9}]
  curves: [{channel: table.R_z, file: stop.csv, x: travel, y: force, tolerance: 1000}]
solver: {type: precise, end_time: 1, output_step: 0.05}
