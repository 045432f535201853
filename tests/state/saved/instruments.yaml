# One of everything that only a model file can add.
model: instruments
gravity: [0, 0, -9.81]
parameters: {spare: 1.0}
inputs: {throttle: 0.5, sway: 0.1}
splines:
  bump: {x: [-1, 0, 0.5, 2], y: [-80, 0, 60, 400]}
  drag: {type: zcc, x: [-5, 0, 5], y: [-3, 0, 4]}
bodies:
  cart: {mass: 2, inertia: [0.1, 0.1, 0.1], position: [0, 5, 0]}
  pole: {mass: 1, inertia: [0.05, 0.05, 0.01], position: [0.1, 5, 0.5]}
  weight: {mass: 1, inertia: [0.1, 0.1, 0.1], position: [2, 5, -1], velocity: [0.3, 0, 0]}
  marble: {mass: 0.5, inertia: [0.002, 0.002, 0.002], position: [4, 5, 0.11], velocity: [1, 0, 0]}
  upper: {mass: 1, inertia: [0.01, 0.1, 0.1], position: [6.5, 5, 0]}
  lower: {mass: 1, inertia: [0.01, 0.1, 0.1], position: [7.5, 5, 0]}
joints:
  rail: {type: prismatic, body1: cart, location: [0, 5, 0], axis: [1, 0, 0]}
  pivot: {type: revolute, body1: pole, body2: cart, location: [0, 5, 0], axis: [0, 1, 0]}
  hip: {type: revolute, body1: upper, location: [6, 5, 0], axis: [0, 1, 0], reduced: true}
  knee: {type: revolute, body1: lower, body2: upper, location: [7, 5, 0], axis: [0, 1, 0], reduced: true}
articulations:
  leg: {joints: [hip, knee]}
actuators:
  hip motor: {body1: upper, gears: [{joint: hip, gear: 2}], control_range: [-1, 1]}
  knee servo: {body1: lower, gears: [{joint: knee}], gain: [30, 0, 0], bias: [0, -30, -2]}
measures:
  travel: {type: displacement, body1: cart, point1: [0, 5, 0], point2: [0, 5, 0], component: x}
  lean: {type: angle, body1: pole, body2: cart, location: [0, 5, 0], axis: [0, 1, 0]}
  spin: {type: angular_velocity, body1: pole, body2: cart, component: y}
  drop: {type: distance, body1: weight, point1: [2, 5, -1], point2: [2, 5, 0], offset: initial}
  upright: {type: direction, body1: pole, vector: [0, 0, 1], component: z}
forces:
  balance:
    type: expression_torque
    body1: pole
    body2: cart
    axis: [0, 1, 0]
    torque: "-20 * lean - if_else(spin > 0, 0.5, 0.7) * spin + throttle"
  cord:
    type: curve_force
    body1: weight
    point1: [2, 5, -1]
    point2: [2, 5, 0]
    measure: drop
    curve: bump
  wind: {type: expression_force, body1: weight, direction: [0, 1, 0], force: "throttle * sin(9 * t)"}
  brake: {type: curve_torque, body1: pole, axis: [0, 1, 0], measure: spin, curve: drag, scale: -0.01}
  strut:
    type: spring
    body1: weight
    point1: [2, 5, -1]
    point2: [3, 5, -1]
    stiffness: bump
    damping: 0.2
  table:
    type: contact
    body1: marble
    point1: [4, 5, 0.11]
    point2: [4, 5, 0]
    normal: [0, 0, 1]
    radius: 0.1
    stiffness: 1.0e5
    damping: 1.0e4
    friction: 0.3
drivers:
  shake: {measure: travel, motion: "sway * sin(4 * t)", ramp: 0.25}
sensors:
  gyro: {body1: pole, point: [0.1, 5, 1]}
  post: {body1: ground, point: [0, 4, 0]}
outputs:
  height: "0.5 * upright + bump(drop)"
checks:
  mass: {total: 6.5, tolerance: 0.01}
  values: [{channel: cart.R_z, time: 0.5, value: 0, tolerance: 1.0e-6}]
solver: {type: realtime, end_time: 1, step: 0.004}
