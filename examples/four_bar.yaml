# A crank and rocker, turned by a motor. Four hinges on parallel axes hold three things twice, so
# the run reports redundant joints.
#
#   linkwork run examples/four_bar.yaml --set speed=10
model: four_bar
gravity: [0, 0, -9.81]

parameters:
  speed: 3.0

bodies:
  crank: {mass: 0.1, inertia: [0.00001, 0.0001, 0.0001], position: [0.05, 0, 0]}
  coupler: {mass: 0.5, inertia: [0.004, 0.0104, 0.0067], position: [0.3, 0, 0.15]}
  rocker: {mass: 0.3, inertia: [0.0023, 0.0023, 0.00001], position: [0.5, 0, 0.15]}

joints:
  motor:
    type: revolute
    body1: crank
    body2: ground
    location: [0, 0, 0]
    axis: [0, 1, 0]
    drive: {type: motor, target_velocity: =speed, max_force: 5.0}
  pin: {type: revolute, body1: coupler, body2: crank, location: [0.1, 0, 0], axis: [0, 1, 0]}
  knee: {type: revolute, body1: rocker, body2: coupler, location: [0.5, 0, 0.3], axis: [0, 1, 0]}
  pivot: {type: revolute, body1: rocker, body2: ground, location: [0.5, 0, 0], axis: [0, 1, 0]}

solver: {type: realtime, end_time: 5.0, step: 0.002, output_step: 0.01}
