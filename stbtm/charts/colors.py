"""The one colour of each topic and behavior."""

from plotly.colors import hex_to_rgb

# Petroff's colours for colour-blind readers, but for the two greys, which vanish on a map.
# Those that replace them lie farthest from the rest under simulated colour blindness.
_HUES = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#832db6",
    "#92dadd",
    "#e76300",
    "#a96b59",
    "#b9ac70",
    "#bb3388",
    "#ee7799",
)
# Each further ten topics repeat the hues lighter (+) or darker (-). No eye tells 80 colours apart,
# so a topic's number always stands beside its colour.
_TINTS = (0.0, 0.42, -0.28, 0.22, -0.14, 0.55, -0.38, 0.11)

_BEHAVIOR_COLORS = {"post": "#8794a6", "retweet": "#009e73", "reply": "#e69f00", "mention": "#cc79a7"}

# These read on light and dark backgrounds alike.
NEUTRAL = "#7d8694"
FAINT = "rgba(125, 134, 148, 0.18)"
CLEAR = "rgba(0, 0, 0, 0)"


def topic_color(topic: int) -> str:
    round_of_hues, hue = divmod(int(topic), len(_HUES))
    tint = _TINTS[round_of_hues % len(_TINTS)]
    toward = 255 if tint > 0 else 0
    return "#" + "".join(
        f"{round(part + (toward - part) * abs(tint)):02x}" for part in hex_to_rgb(_HUES[hue])
    )


def behavior_color(behavior: str) -> str:
    return _BEHAVIOR_COLORS.get(behavior, NEUTRAL)
