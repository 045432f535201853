# A rod on a hinge, released level. The pivot carries a quarter of its weight at the release,
# and two and a half times its weight at the bottom.
#
#   linkwork run examples/pendulum.yaml
model: pendulum
gravity: [0, 0, -9.81]

parameters:
  mass: 2.0
  length: 1.0

bodies:
  rod:
    mass: =mass
    inertia: [0.0001, =mass * length^2 / 12, =mass * length^2 / 12]
    position: [=length / 2, 0, 0]

joints:
  hinge: {type: revolute, body1: rod, body2: ground, location: [0, 0, 0], axis: [0, 1, 0]}

solver: {type: realtime, end_time: 5.0, step: 0.001, output_step: 0.01}
