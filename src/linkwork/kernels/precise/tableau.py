"""The coefficients of ARK5(4)8L[2]SA2: a pair of Runge-Kutta methods of order 5, one explicit and
one L-stable, with an embedded solution of order 4.

C. A. Kennedy and M. H. Carpenter, Higher-order additive Runge-Kutta schemes for ordinary
differential equations, Applied Numerical Mathematics 136 (2019), 183-205.
"""

from typing import Any

import numpy as np

from linkwork.kernels.records.march import STAGES

DIAGONAL = 2 / 9

_EXPLICIT = (
    (),
    (4 / 9,),
    (1 / 9, 1183333538310 / 1827251437969),
    (895379019517 / 9750411845327, 477606656805 / 13473228687314, -112564739183 / 9373365219272),
    (
        *(-4458043123994 / 13015289567637, -2500665203865 / 9342069639922),
        *(983347055801 / 8893519644487, 2185051477207 / 2551468980502),
    ),
    (
        *(-167316361917 / 17121522574472, 1605541814917 / 7619724128744),
        *(991021770328 / 13052792161721, 2342280609577 / 11279663441611),
        3012424348531 / 12792462456678,
    ),
    (
        *(6680998715867 / 14310383562358, 5029118570809 / 3897454228471),
        *(2415062538259 / 6382199904604, -3924368632305 / 6964820224454),
        *(-4331110370267 / 15021686902756, -3944303808049 / 11994238218192),
    ),
    (
        *(2193717860234 / 3570523412979, 2193717860234 / 3570523412979),
        *(5952760925747 / 18750164281544, -4412967128996 / 6196664114337),
        *(4151782504231 / 36106512998704, 572599549169 / 6265429158920),
        -457874356192 / 11306498036315,
    ),
)

# From the second column up to the diagonal. The first column equals the second.
_IMPLICIT = (
    (),
    (),
    (2366667076620 / 8822750406821,),
    (-257962897183 / 4451812247028, 128530224461 / 14379561246022),
    (-486229321650 / 11227943450093, -225633144460 / 6633558740617, 1741320951451 / 6824444397158),
    (
        *(621307788657 / 4714163060173, -125196015625 / 3866852212004),
        *(940440206406 / 7593089888465, 961109811699 / 6734810228204),
    ),
    (
        *(2036305566805 / 6583108094622, -3039402635899 / 4450598839912),
        *(-1829510709469 / 31102090912115, -286320471013 / 6931253422520),
        8651533662697 / 9642993110008,
    ),
    (
        *(0.0, 3517720773327 / 20256071687669, 4569610470461 / 17934693873752),
        *(2819471173109 / 11655438449929, 3296210113763 / 10722700128969),
        -1142099968913 / 5710983926999,
    ),
)

_EMBEDDED = (
    *(0.0, 0.0, 520639020421 / 8300446712847, 4550235134915 / 17827758688493),
    *(1482366381361 / 6201654941325, 5551607622171 / 13911031047899),
    *(-5266607656330 / 36788968843917, 1074053359553 / 5740751784926),
)


def matrices() -> tuple[Any, Any, Any]:
    """The explicit and the implicit matrix, whose last row has the weights, and the embedded
    weights."""
    explicit, implicit = np.zeros((2, STAGES, STAGES))
    for stage in range(1, STAGES):
        explicit[stage, :stage] = _EXPLICIT[stage]
        implicit[stage, 1 : stage + 1] = (*_IMPLICIT[stage], DIAGONAL)
    implicit[:, 0] = implicit[:, 1]
    return explicit, implicit, np.array(_EMBEDDED)


def fill(tableau: Any) -> None:
    """Write the method into a `Tableau`, as NumPy sees it."""
    explicit, implicit, embedded = matrices()
    tableau["diagonal"], tableau["times"] = DIAGONAL, implicit.sum(axis=1)
    tableau["explicit"]["rates"] = explicit
    tableau["implicit"]["rates"] = implicit
    tableau["implicit"]["accelerations"] = implicit @ implicit
    for name, weights in (("result", implicit[-1]), ("error", implicit[-1] - embedded)):
        tableau[name]["rates"] = weights
        tableau[name]["accelerations"] = weights @ (implicit - explicit)
