"""The Magic Formula as published, evaluated from a .tir file's text. It shares no code with sim.

The equations are those of Pacejka's "Tire and Vehicle Dynamics" for 6.1 and 6.2, and of the
PAC2002 and MF-Tyre 5.2 manuals for the rest. Everything is on the file's axes and side.
"""

import re
from math import atan, cos, exp, hypot, pi, sin, sqrt

import numpy as np
from numpy import sign


def angle(b, c, e, x):
    return c * atan(b * x - min(e, 1.0) * (b * x - atan(b * x)))


class Pacejka:
    def __init__(self, path):
        text = path.read_text(errors="replace")
        self.terms = dict(re.findall(r"^\s*(\w+)\s*=\s*([-+.\deE]+)", text, re.MULTILINE))
        self.is_right = bool(re.search(r"TYRESIDE\s*=\s*'RIGHT'", text))
        self.is_6 = self.FITTYP > 60
        self.nominal_n = self.FNOMIN * self.LFZO
        self.dp = self.INFLPRES / self.NOMPRES - 1 if self.NOMPRES and self.INFLPRES else 0.0
        self.has_weights = bool(self.RBX1 and self.RBY1)

    def __getattr__(self, name):
        return float(self.terms.get(name, 1.0 if name[0] == "L" else 0.0))

    def along(self, fz, dfz, gamma):
        """Return K, B, C, D, E by the sign of the slip, and the two shifts."""
        p, dp, gamma = self, self.dp, gamma * self.LGAX
        d = (p.PDX1 + p.PDX2 * dfz) * (1 + p.PPX3 * dp + p.PPX4 * dp**2) * (1 - p.PDX3 * gamma**2)
        k = fz * (p.PKX1 + p.PKX2 * dfz) * exp(p.PKX3 * dfz) * (1 + p.PPX1 * dp + p.PPX2 * dp**2)
        e = (p.PEX1 + p.PEX2 * dfz + p.PEX3 * dfz**2) * p.LEX
        k, c, d = k * p.LKX, p.PCX1 * p.LCX, d * p.LMUX * fz
        sh, sv = (p.PHX1 + p.PHX2 * dfz) * p.LHX, fz * (p.PVX1 + p.PVX2 * dfz) * p.LVX * p.LMUX
        return k, k / (c * d), c, d, lambda x: e * (1 - p.PEX4 * sign(x)), sh, sv

    def across(self, fz, dfz, gamma):
        p, dp, gamma = self, self.dp, gamma * self.LGAY
        d = (p.PDY1 + p.PDY2 * dfz) * (1 + p.PPY3 * dp + p.PPY4 * dp**2) * (1 - p.PDY3 * gamma**2)
        knee = atan(fz / p.nominal_n / ((p.PKY2 + p.PKY5 * gamma**2) * (1 + p.PPY2 * dp)))
        k = p.PKY1 * p.nominal_n * (1 + p.PPY1 * dp) * (1 - p.PKY3 * abs(gamma))
        k, c, d = k * sin((p.PKY4 or 2) * knee) * p.LKY, p.PCY1 * p.LCY, d * p.LMUY * fz
        svg = fz * (p.PVY3 + p.PVY4 * dfz) * gamma * p.LKYC * p.LMUY
        kg = fz * (p.PKY6 + p.PKY7 * dfz) * (1 + p.PPY5 * dp) * p.LKYC
        sh = (p.PHY1 + p.PHY2 * dfz) * p.LHY + (
            (kg * gamma - svg) / k if p.is_6 else p.PHY3 * gamma
        )
        sv = fz * (p.PVY1 + p.PVY2 * dfz) * p.LVY * p.LMUY + svg

        def e(x):
            skew = (p.PEY3 + p.PEY4 * gamma) * sign(x)
            return (p.PEY1 + p.PEY2 * dfz) * (1 + p.PEY5 * gamma**2 - skew) * p.LEY

        return k, k / (c * d), c, d, e, sh, sv

    @staticmethod
    def pure(curve, slip):
        _, b, c, d, e, sh, sv = curve
        return d * sin(angle(b, c, e(slip + sh), slip + sh)) + sv

    def evaluate(self, fz, kappa, alpha, gamma):
        """Return Fx, Fy and Mz. `alpha` is the slip angle's tangent, and `gamma` camber's sine."""
        p, dfz = self, fz / self.nominal_n - 1
        x, y = self.along(fz, dfz, gamma), self.across(fz, dfz, gamma)
        if p.has_weights:
            b = (p.RBX1 + p.RBX3 * gamma**2) * cos(atan(p.RBX2 * kappa)) * p.LXAL
            fx = self.pure(x, kappa) * self.weight(b, p.RCX1, p.REX1 + p.REX2 * dfz, p.RHX1, alpha)
            b = (p.RBY1 + p.RBY4 * gamma**2) * cos(atan(p.RBY2 * (alpha - p.RBY3))) * p.LYKA
            gy = self.weight(b, p.RCY1, p.REY1 + p.REY2 * dfz, p.RHY1 + p.RHY2 * dfz, kappa)
            svk = y[3] * (p.RVY1 + p.RVY2 * dfz + p.RVY3 * gamma) * cos(atan(p.RVY4 * alpha))
            svk *= sin(p.RVY5 * atan(p.RVY6 * kappa)) * p.LVYKA
            fy = gy * self.pure(y, alpha) + svk
        else:
            (fx, fy), svk, gy = self.ellipse(x, y, kappa, alpha), 0.0, None
        trailed = gy * self.pure(self.across(fz, dfz, 0.0), alpha) if p.is_6 else fy - svk

        g, dp, r0, cos_alpha = gamma * p.LGAZ, p.dp, p.UNLOADED_RADIUS, 1 / sqrt(1 + alpha**2)
        at = alpha + p.QHZ1 + p.QHZ2 * dfz + (p.QHZ3 + p.QHZ4 * dfz) * g
        ar = alpha + y[5] + y[6] / y[0]
        bt = (p.QBZ1 + p.QBZ2 * dfz + p.QBZ3 * dfz**2) * (1 + p.QBZ4 * g + p.QBZ5 * abs(g))
        bt *= p.LKY / p.LMUY
        dt = fz * r0 / p.nominal_n * (p.QDZ1 + p.QDZ2 * dfz) * (1 - p.PPZ1 * dp) * p.LTR
        dt *= 1 + p.QDZ3 * g + p.QDZ4 * g**2
        et = p.QEZ1 + p.QEZ2 * dfz + p.QEZ3 * dfz**2
        et *= 1 + (p.QEZ4 + p.QEZ5 * g) * 2 / pi * atan(bt * p.QCZ1 * at)
        br = p.QBZ9 * p.LKY / p.LMUY + p.QBZ10 * y[1] * y[2]
        by_camber = (p.QDZ8 + p.QDZ9 * dfz) * (1 + p.PPZ2 * dp) + (p.QDZ10 + p.QDZ11 * dfz) * abs(g)
        dr = fz * r0 * ((p.QDZ6 + p.QDZ7 * dfz) * p.LRES + by_camber * g * p.LKZC) * p.LMUY
        at, ar = (hypot(each, kappa * x[0] / y[0]) * sign(each) for each in (at, ar))
        trail = dt * cos(angle(bt, p.QCZ1, et, at)) * cos_alpha
        arm = r0 * (p.SSZ1 + p.SSZ2 * fy / p.nominal_n + (p.SSZ3 + p.SSZ4 * dfz) * gamma) * p.LS
        return fx, fy, -trail * trailed + dr * cos(atan(br * ar)) * cos_alpha + arm * fx

    @staticmethod
    def weight(b, c, e, shift, slip):
        return max(cos(angle(b, c, e, slip + shift)), 0.0) / cos(angle(b, c, e, shift))

    def ellipse(self, x, y, kappa, alpha):
        """For a file without combined-slip terms: the ellipse that docs/tyres.md sets out."""
        products = np.linspace(0.0, 6.0, 60001)
        peaks = []
        for (_, b, c, *_), e in ((x, self.PEX1 * self.LEX), (y, self.PEY1 * self.LEY)):
            angles = c * np.arctan(products - e * (products - np.arctan(products)))
            peaks.append(np.interp(pi / 2, angles, products) / abs(b))
        shares = ((kappa + x[5]) / peaks[0], (alpha + y[5]) / peaks[1])
        both = hypot(*shares)
        for (_, b, c, d, e, _, sv), peak, own, other in zip(
            (x, y), peaks, shares, shares[::-1], strict=True
        ):
            slip = sign(own) * both * peak
            yield d * sin(angle(b, c, e(slip), slip)) * abs(own) / both + sv / (1 + other**2)
