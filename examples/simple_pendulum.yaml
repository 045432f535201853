# A point mass on a massless rod, released level.
#
# Problem A01 of the IFToMM Library of Computational Benchmark Problems, after Gonzalez, Dopico,
# Lugris and Cuadrado (2006). The references are those of the closed form.
#
#   linkwork check examples/simple_pendulum.yaml --run
model: simple_pendulum
gravity: [0, -9.81, 0]

bodies:
  bob:
    mass: 1
    inertia: [0, 0, 0]
    position: [-1, 0, 0]
    shapes: [{type: sphere, radius: 0.06}]

joints:
  pivot: {type: revolute, body1: bob, location: [0, 0, 0], axis: [0, 0, 1]}

sensors:
  probe: {body1: bob}

solver: {type: precise, end_time: 10, output_step: 0.01}

checks:
  values:
    - {channel: probe.position_x, time: 10, value: -0.27508746, tolerance: 1.0e-4}
    - {channel: pivot.reaction.force_y, time: 10, value: 27.20294, tolerance: 0.01}
