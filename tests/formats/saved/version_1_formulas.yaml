format_version: 1
model: rig
gravity: [0.0, 0.0, -9.81]
time: 0.25
solver:
  type: precise
  end_time: 1.0
  output_step: 0.05
  tolerance: 1e-08
inputs:
  gain: 0.5
splines:
  cam:
    type: zcc
    x: [0.0, 0.5, 1.0, 2.0]
    "y": [0.0, 0.02, 0.01, 0.05]
  stop:
    type: akima
    x: [-1.0, -0.1, 0.0, 0.1, 1.0]
    "y": [-250.5, -12.5, 0.0, 10.25, 300.0]
bodies:
  table:
    mass: 5.0
    inertia: [0.2, 0.3, 0.4]
    position: [1.5390907753153541e-23, 2.403056565880091e-22, 1.001181636547981]
    orientation: [1.0, -3.307318008227801e-33, 1.54743986520566e-33, 8.140300935086067e-26]
    velocity: [-3.3096084164687975e-20, 3.809052325078215e-20, 0.019941551857815945]
    angular_velocity: [1.5025291257280818e-26, -6.27286079095583e-27, 9.392053818853629e-23]
  arm:
    mass: 1.0
    inertia: [0.01, 0.1, 0.1]
    position: [0.19263525093165185, 0.4614018423223941, 1.001181636547981]
    orientation: [-0.8322471092960623, 1.9334248963680785e-32, -3.172788557247944e-32, -0.5544048602495726]
    velocity: [-13.689229815451288, 5.7152529068532525, 0.019941551857815945]
    angular_velocity: [1.79155709741663e-25, -7.479507612331177e-26, 29.668780138693606]
  ball:
    mass: 0.5
    inertia: [0.002, 0.002, 0.002]
    position: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
    orientation: [0.9876072977167853, -0.0067744816570243765, 0.15679869101612512, -0.00031998508881804093]
    velocity: [0.13163906971386516, 0.011113583384560522, -0.0208926731489546]
    angular_velocity: [-0.11103886932137857, 1.3164893648551803, 4.970407224419683e-09]
  drone:
    mass: 1.0
    inertia: [0.1, 0.2, 0.2]
    position: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    orientation: [0.9553194779220242, 0.07447491715073844, 0.000557381416568733, 0.28603823371035225]
    velocity: [-0.001795333232374054, 0.028174852220437096, 0.08537988049939146]
    angular_velocity: [-0.28939865260499475, -0.07784632358848648, -0.005916161510001952]
joints:
  lift:
    type: prismatic
    body1: table
    body2: ground
    parent_frame: {position: [0.0, 0.0, 1.0]}
    child_frame: {}
    state: {angles: [-6.614636016455602e-33, 3.09487973041132e-33, 1.6280601870172135e-25]}
  pivot:
    type: revolute
    body1: arm
    body2: table
    parent_frame: {}
    child_frame: {position: [-0.5, 0.0, 0.0]}
    state: {angles: [-6.074729753806164e-32, 2.827799918365341e-32, 7.4584806988969845]}
measures:
  height:
    type: displacement
    body1: table
    body2: ground
    point1: [1.5390907753153541e-23, 2.403056565880091e-22, 1.001181636547981]
    point2: [0.0, 0.0, 0.0]
    component: z
    offset: 1.0
  turn:
    type: angle
    body1: arm
    body2: table
    parent_frame: {position: [0.5, 0.0, 0.0]}
    child_frame: {}
    state: {angles: [-6.074729753806164e-32, 2.827799918365341e-32, 7.4584806988969845]}
  spin:
    type: angular_rate
    body1: arm
    body2: table
    parent_frame: {position: [0.5, 0.0, 0.0]}
    child_frame: {}
    state: {angles: [-6.074729753806164e-32, 2.827799918365341e-32, 7.4584806988969845]}
  lean:
    type: direction
    body1: drone
    vector: [0.0, 0.0, 1.0]
    component: "y"
    frame: drone
  roll:
    type: angular_velocity
    body1: drone
    body2: ground
    component: x
    frame: drone
  climb:
    type: velocity
    body1: drone
    body2: table
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [1.5390907753153541e-23, 2.403056565880091e-22, 1.001181636547981]
    component: z
  reach:
    type: distance
    body1: drone
    body2: ball
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
    offset: 3.0
  closing:
    type: distance_rate
    body1: drone
    body2: ball
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
forces:
  thrust:
    type: expression_force
    body1: drone
    body2: ground
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [0.0, 0.0, 0.0]
    direction: [-0.010855281405445616, 0.04046936079119412, 0.9991218112436345]
    frame: body
    force: "9.81 + gain - rate * climb"
    parameters: {rate: 3.0}
  tether:
    type: expression_force
    body1: drone
    body2: ball
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
    force: "0.1 * (reach + closing)"
  level:
    type: expression_torque
    body1: drone
    body2: ground
    axis: [1.0, 0.0, 0.0]
    torque: "-lean - 0.2 * roll"
  brake:
    type: curve_torque
    body1: arm
    body2: table
    axis: [0.0, 0.0, 1.0]
    curve: stop
    measure: spin
    scale: -0.01
    argument_scale: 0.01
  buffer:
    type: curve_force
    body1: drone
    body2: ground
    point1: [0.00034543344348169166, 2.0013555569535164, 2.0117591658925873]
    point2: [0.0, 0.0, 0.0]
    direction: [1.0, 0.0, 0.0]
    curve: stop
    measure: reach
    scale: 0.01
    enabled: false
  strut:
    type: spring_damper
    body1: table
    body2: ground
    parent_frame: {}
    child_frame: {}
    stiffness: stop
    damping: 4.0
    length: 1.0
  floor:
    type: contact
    body1: ball
    body2: ground
    point1: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
    point2: [0.0, 0.0, 0.0]
    radius: 0.1
    stiffness: 100000.0
    damping: 100000.0
    friction: 0.3
    static_friction: 0.3
    normal: [0.0, 0.0, 1.0]
  bumper:
    type: contact
    body1: ball
    body2: ground
    point1: [2.0354699911412597, 0.0013774012013205862, 0.09897528817659546]
    point2: [4.0, 0.0, 0.0]
    radius: 0.1
    stiffness: 100000.0
    radius2: 1.0
    static_friction: 0.0
    geometry: sphere_sphere
drivers:
  hoist:
    measure: height
    motion: "cam(t) + 0.01 * gain"
    ramp: 0.75
    start: {time: 0.0, position: 0.0}
sensors:
  imu:
    body1: drone
    point: [0.1003394721503202, 2.001281886177006, 2.0128485674310337]
    orientation: [0.7107970534997959, -0.013971021391818078, 0.7031058262232203, -0.014647744817534641]
outputs:
  turns:
    value: "turn / (2 * pi)"
  effort:
    value: "k * height + stop(gain)"
    parameters: {k: 400.0}
checks:
  mass:
    total: 7.5
    tolerance: 0.01
  values:
    - {name: start, channel: "turns.value", tolerance: 1e-09, value: 0.0}
  curves:
    - {channel: "table.R_z", tolerance: 1000.0, file: "../models/stop.csv", x: travel, "y": force}
