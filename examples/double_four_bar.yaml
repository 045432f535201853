# Three cranks and two couplers, each a slender rod of 1 kg and 1 m. Twice a turn they lie flat,
# where two more freedoms appear, and the linkage must come out as a parallelogram still.
#
# Problem A02 of the IFToMM Library of Computational Benchmark Problems, with two windows, after
# Gonzalez, Dopico, Lugris and Cuadrado (2006). The references are those of the closed form.
#
#   linkwork check examples/double_four_bar.yaml --run
model: double_four_bar
gravity: [0, -9.81, 0]

bodies:
  crank0: &crank
    mass: 1
    inertia: [=1 / 12, 0.001, =1 / 12]
    position: [0, 0.5, 0]
    velocity: [0.5, 0, 0]
    angular_velocity: [0, 0, -1]
    shapes: [{type: box, size: [0.05, 1, 0.05]}]
  crank1: {<<: *crank, position: [1, 0.5, 0]}
  crank2: {<<: *crank, position: [2, 0.5, 0]}
  coupler0: &coupler
    mass: 1
    inertia: [0.001, =1 / 12, =1 / 12]
    position: [0.5, 1, 0]
    velocity: [1, 0, 0]
    shapes: [{type: box, size: [1, 0.05, 0.05]}]
  coupler1: {<<: *coupler, position: [1.5, 1, 0]}

joints:  # every axis is z
  A0: {type: revolute, body1: crank0, location: [0, 0, 0]}
  A1: {type: revolute, body1: crank1, location: [1, 0, 0]}
  A2: {type: revolute, body1: crank2, location: [2, 0, 0]}
  B0: {type: revolute, body1: coupler0, body2: crank0, location: [0, 1, 0]}
  B1a: {type: revolute, body1: coupler0, body2: crank1, location: [1, 1, 0]}
  B1b: {type: revolute, body1: coupler1, body2: crank1, location: [1, 1, 0]}
  B2: {type: revolute, body1: coupler1, body2: crank2, location: [2, 1, 0]}

sensors:
  probe: {body1: crank0, point: [0, 1, 0]}

solver: {type: precise, end_time: 10, output_step: 0.01}

checks:
  values:
    - {channel: probe.position_x, time: 10, value: 0.32845811, tolerance: 1.0e-4}
    - {channel: energy, time: 10, value: 35.835, tolerance: 1.0e-3}
