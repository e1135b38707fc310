"""The channels that bikes, hover craft and pods add. They lie in every row, whatever is driven."""

from sim.channels import Channel

BIKE_CHANNELS = (
    Channel("lean_rad", "f4", "rad", "bike: from the road's normal, to the left"),
    Channel("handlebar_nm", "f4", "Nm", "bike: the rider's torque on the bar, to the left"),
    Channel("wheelie_rad", "f4", "rad", "bike: pitch from the road, nose up"),
    Channel("fallen", "i4", "", "bike: 1 from a fall until the rider is back on"),
)
_CRAFT_CHANNELS = (
    Channel("hover_height_m", "f4", "m", "craft: centre of mass above the road, along its normal"),
    Channel("side_grip_used", "f4", "", "craft: side force over the most that the field holds"),
    Channel("boost_pads", "i4", "", "craft: count of boost pads crossed"),
)
HOVER_CHANNELS = (*_CRAFT_CHANNELS, Channel("thrust_n", "f4", "N", "hover craft: of its engine"))
POD_CHANNELS = (
    *_CRAFT_CHANNELS,
    Channel("pod_thrust_n", "f4", "N", "pod: of the left and the right engine", 2),
    Channel("pod_heat", "f4", "", "pod: of each engine, from 0 (cool) to 1 (overheated)", 2),
    Channel("rail_force_n", "f4", "N", "pod: the rails' pull, to the left"),
    Channel("overheated", "i4", "", "pod: 1 while an engine is cut back to cool"),
)
