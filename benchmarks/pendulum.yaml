# A uniform rod of 1 m and 1 kg, hinged at one end and released level.
model: pendulum
gravity: [0, 0, -9.81]
bodies:
  rod: {mass: 1, inertia: [0.01, =1/12, =1/12], position: [0.5, 0, 0]}
joints:
  hinge: {type: revolute, body1: rod, location: [0, 0, 0], axis: [0, 1, 0]}
solver: {type: realtime, end_time: 10, step: 0.001, output_step: 0.01}
