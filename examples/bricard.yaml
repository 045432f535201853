# Bricard's rectangular linkage. By counting, five rods and six hinges cannot move; by the rank of
# their constraints they have one freedom, and they swing under gravity.
#
# Problem A04 of the IFToMM Library of Computational Benchmark Problems, after Gonzalez, Dopico,
# Lugris and Cuadrado (2006). The references are the library's result by Tagliapietra.
#
#   linkwork check examples/bricard.yaml --run
model: bricard
gravity: [0, -9.81, 0]

bodies:  # 1 m long, 0.1 m square, and 1 kg each
  rod1: {position: [0.5, 0, 0], shapes: [{type: box, size: [1, 0.1, 0.1], density: 100}]}
  rod2: {position: [1, -0.5, 0], shapes: [{type: box, size: [0.1, 1, 0.1], density: 100}]}
  rod3: {position: [1, -1, 0.5], shapes: [{type: box, size: [0.1, 0.1, 1], density: 100}]}
  rod4: {position: [0.5, -1, 1], shapes: [{type: box, size: [1, 0.1, 0.1], density: 100}]}
  rod5: {position: [0, -0.5, 1], shapes: [{type: box, size: [0.1, 1, 0.1], density: 100}]}

joints:
  P1: {type: revolute, body1: rod1, location: [0, 0, 0], axis: [0, 1, 0]}
  P2: {type: revolute, body1: rod2, body2: rod1, location: [1, 0, 0], axis: [0, 0, 1]}
  P3: {type: revolute, body1: rod3, body2: rod2, location: [1, -1, 0], axis: [1, 0, 0]}
  P4: {type: revolute, body1: rod4, body2: rod3, location: [1, -1, 1], axis: [0, 1, 0]}
  P5: {type: revolute, body1: rod5, body2: rod4, location: [0, -1, 1], axis: [0, 0, 1]}
  P6: {type: revolute, body1: rod5, location: [0, 0, 1], axis: [1, 0, 0]}

sensors:
  probe: {body1: rod2, point: [1, -1, 0]}

solver: {type: precise, end_time: 10, output_step: 0.01}

checks:
  mass: {total: 5, tolerance: 1.0e-9}
  values:
    - {channel: probe.position_x, time: 6, value: 0.265400177, tolerance: 1.0e-4}
    - {channel: probe.position_z, time: 6, value: -0.464777570, tolerance: 1.0e-4}
