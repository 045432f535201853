# Andrews' squeezing mechanism: seven bodies in a plane, which a torque on the crank OF drives to
# over 1,000 rad/s within 30 ms.
#
# From Schiehlen (1990), and Hairer and Wanner, Solving Ordinary Differential Equations II. This
# is the version of the Bari Test Set for IVP Solvers, whose solution gives the references. It is
# also problem A03 of the IFToMM Library of Computational Benchmark Problems.
#
#   linkwork check examples/andrews_squeezer.yaml --run
model: andrews_squeezer

parameters:  # the angles at the start
  beta: -0.06171389001427645
  gamma: 0.45527981916307037
  delta: 0.48736497954384256
  epsilon: 1.2305474445498212
  phi: 0.22266839016588588

frames:  # one on each body
  of: {origin: O, x: [=cos(beta), =sin(beta), 0]}
  fe: {origin: F, orientation: of}
  bde: {origin: B, x: [=cos(gamma), =sin(gamma), 0]}
  ag: {origin: A, x: [=cos(delta), =sin(delta), 0]}
  ge: {origin: G, x: [=cos(delta + phi), =sin(delta + phi), 0]}
  ah: {origin: A, x: [=cos(epsilon), =sin(epsilon), 0]}
  he: {origin: H, x: [=cos(epsilon - phi), =sin(epsilon - phi), 0]}

points:
  O: [0, 0, 0]
  A: [-0.06934, -0.00227, 0]
  B: [-0.03635, 0.03273, 0]
  C: [0.014, 0.072, 0]
  D: {in: bde, local: [0.02, -0.018, 0]}
  E: {in: fe, local: [-0.028, 0, 0]}
  F: {in: of, local: [0.007, 0, 0]}
  G: {in: ag, local: [0.04, 0, 0]}
  H: {in: ah, local: [0, -0.04, 0]}
  OF: {in: of, local: [0.00092, 0, 0]}  # the mass centres
  FE: {in: fe, local: [-0.0115, 0, 0]}
  BDE: {in: bde, local: [0.01043, -0.01874, 0]}
  GE: {in: ge, local: [0, -0.00579, 0]}
  AG: {in: ag, local: [0.02308, 0.00916, 0]}
  HE: {in: he, local: [0.00579, 0, 0]}
  AH: {in: ah, local: [-0.00449, -0.01228, 0]}

bodies:  # only the moment about z matters
  OF: {mass: 0.04325, inertia: [2.194e-6, 2.194e-6, 2.194e-6], position: OF, orientation: of}
  FE: {mass: 0.00365, inertia: [4.41e-7, 4.41e-7, 4.41e-7], position: FE, orientation: fe}
  BDE: {mass: 0.02373, inertia: [5.255e-6, 5.255e-6, 5.255e-6], position: BDE, orientation: bde}
  GE: {mass: 0.00706, inertia: [5.667e-7, 5.667e-7, 5.667e-7], position: GE, orientation: ge}
  AG: {mass: 0.0705, inertia: [1.169e-5, 1.169e-5, 1.169e-5], position: AG, orientation: ag}
  HE: {mass: 0.00706, inertia: [5.667e-7, 5.667e-7, 5.667e-7], position: HE, orientation: he}
  AH: {mass: 0.05498, inertia: [1.912e-5, 1.912e-5, 1.912e-5], position: AH, orientation: ah}

joints:  # every axis is z
  O: {type: revolute, body1: OF, location: O}
  F: {type: revolute, body1: FE, body2: OF, location: F}
  B: {type: revolute, body1: BDE, location: B}
  A_AG: {type: revolute, body1: AG, location: A}
  G: {type: revolute, body1: GE, body2: AG, location: G}
  A_AH: {type: revolute, body1: AH, location: A}
  H: {type: revolute, body1: HE, body2: AH, location: H}
  E_BDE: {type: revolute, body1: BDE, body2: FE, location: E}
  E_GE: {type: revolute, body1: GE, body2: FE, location: E}
  E_HE: {type: revolute, body1: HE, body2: FE, location: E}

forces:
  CD: {type: spring_damper, body1: BDE, point1: D, point2: C, stiffness: 4530, length: 0.07785}
  motor: {type: torque, body1: OF, vector: [0, 0, 0.033]}

sensors:
  probe: {body1: OF, point: F}

solver: {type: precise, end_time: 0.03, output_step: 0.0001}

checks:
  values:
    - {channel: O.az.position, time: 0.03, value: =15.81077119629904 - beta, tolerance: 1.0e-4}
    - {channel: O.az.velocity, time: 0.03, value: 1139.920302151208, tolerance: 0.1}
    - {channel: E_BDE.reaction.force_x, time: 0.03, value: 199.175333373191, tolerance: 0.1}
