# Two shafts that meet at 30 degrees in a Cardan (Hooke) joint. The output runs ahead and falls
# behind twice a turn, by the classical ratio of speeds, which `slip` subtracts. The inertias, the
# torque and the speed were chosen for this example.
#
#   linkwork check examples/cardan_joint.yaml --run
model: cardan_joint

parameters:
  bend: =pi / 6
  speed: 5

frames:  # x runs along the output shaft
  bent: {x: [=cos(bend), =sin(bend), 0]}

points:
  cross: [0, 0, 0]
  middle: {in: bent, local: [0.2, 0, 0]}
  rim: {in: bent, local: [0.2, 0, 0.1]}

bodies:
  input:
    mass: 2
    inertia: [0.02, 0.03, 0.03]
    position: [-0.2, 0, 0]
    angular_velocity: [=speed, 0, 0]
    shapes: [{type: box, size: [0.38, 0.08, 0.02]}]
  output:
    mass: 1
    inertia: [0.01, 0.015, 0.015]
    position: middle
    orientation: bent
    angular_velocity: [=speed, =speed * tan(bend), 0]
    shapes: [{type: box, size: [0.38, 0.02, 0.08]}]

joints:
  bearing_in: {type: revolute, body1: input, location: [-0.2, 0, 0], axis: [1, 0, 0]}
  cross: {type: universal, body1: output, body2: input, axis: [0, 1, 0], child_axis: [0, 0, 1]}
  bearing_out: {type: revolute, body1: output, location: middle, axis: [cross, middle]}

forces:
  drive: {type: torque, body1: input, vector: [0.1, 0, 0]}

measures:
  angle: {type: angle, body1: input, axis: [1, 0, 0]}
  w_in: {type: angular_rate, body1: input, axis: [1, 0, 0]}
  w_out: {type: angular_rate, body1: output, axis: [cross, middle]}

outputs:
  ratio: w_out / w_in
  slip: w_out / w_in - cos(bend) / (1 - sin(bend)^2 * cos(angle)^2)

sensors:
  probe: {body1: output, point: rim}

solver: {type: precise, end_time: 2, output_step: 0.005}

checks:
  values:
    - {channel: ratio.value, time: 0, value: =1 / cos(bend), tolerance: 1.0e-9}
    - {channel: slip.value, time: 2, value: 0, tolerance: 1.0e-6}
