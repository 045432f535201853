# A free body that spins about its middle axis flips over, again and again, at constant energy.
#
# Jacobi's solution gives the references (Landau and Lifshitz, Mechanics, section 37). The inertias
# and rates are as quoted in github.com/MrHuggs/Poinsot.
#
#   linkwork check examples/dzhanibekov.yaml --run
model: dzhanibekov

parameters:
  corner: =1 / sqrt(3)

bodies:
  body:
    mass: 1
    inertia: [0.3, 0.35, 0.4]
    angular_velocity: [0.1, 15, 0.1]
    shapes: [{type: box, size: [=sqrt(2.7), =sqrt(2.1), =sqrt(1.5)]}]

sensors:
  probe: {body1: body, point: [=corner, =corner, =corner]}

solver: {type: precise, end_time: 20, output_step: 0.01}

checks:
  values:
    - {channel: probe.position_y, time: 20, value: -0.55893455, tolerance: 1.0e-4}
    - {channel: body.T, time: 20, value: 39.3785, tolerance: 1.0e-4}
