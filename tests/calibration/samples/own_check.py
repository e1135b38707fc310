"""The own check of plan-2.toml."""


def rests_straight(context):
    context.wait(0.2)
    context.measure("angle", abs(context.angle_rad), "rad", most=context.limits["most_rad"])
