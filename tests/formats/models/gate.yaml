# A garden gate that a spring pulls shut, with a latch that swings on it.
model: gate
gravity: [0, 0, -9.81]
parameters:
  width: 1.25
  closer: 1500.0
points:
  post: [0, 0, 0.5]
  edge: {from: post, offset: [=width, 0, 0]}
bodies:
  leaf:
    mass: 12.5
    inertia: [1.05, 2.65, 1.625]
    position: [=width / 2, 0, 0.5]
    angular_velocity: [0, 0, 1.5]
    velocity: [0, =0.75 * width, 0]
    shapes:
      - {type: box, size: [=width, 0.04, 1], color: "#8a6d3b"}
  latch:
    mass: 0.25
    inertia: [0.0001, 0.001, 0.001]
    position: [1.35, 0, 0.5]
joints:
  hinge:
    type: revolute
    body1: leaf
    location: post
    limits: [-0.05, 1.75]
    friction_force: 0.5
  pin:
    type: revolute
    body1: latch
    body2: leaf
    location: edge
    orientation: [0.7071, -0.7071, 0, 0]
    enabled: true
forces:
  closer:
    type: spring_damper
    body1: leaf
    point1: [0.25, 0, 0.5]
    point2: [0.25, -0.5, 0.5]
    stiffness: =closer
    damping: 20
solver: {type: realtime, end_time: 0.5, step: 0.002, output_step: 0.01}
