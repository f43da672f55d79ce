"""The one colour of each topic and behavior."""

# The first eight are Petroff's for colour-blind readers, without his greys, which vanish on a map. Each later one
# lies farthest from those before it, for normal sight and for simulated protanopia, deuteranopia and tritanopia.
# No eye tells 80 colours apart, so a topic's number always stands beside its colour.
_TOPIC_COLORS = """
#3f90da #ffa90e #bd1f01 #832db6 #92dadd #e76300 #a96b59 #b9ac70 #bb3388 #ee7799
#66bbdd #990066 #eecc88 #6666dd #446633 #7766aa #bb8866 #9999ff #449900 #882288
#8877ff #994466 #00eeaa #ccdd44 #99cc55 #aa77bb #ff99ff #66aabb #22ccff #007788
#cc9933 #88ccbb #ccbb88 #cc66dd #aa5566 #aa0000 #cc6677 #ff88dd #554499 #447733
#6655aa #0055cc #bb7744 #dd88bb #cc3311 #9988ff #bb9966 #8866cc #99dd66 #dd55aa
#ee5599 #995599 #774444 #ccaa44 #006677 #8855bb #5588aa #eeaaaa #aa1177 #999944
#aa4455 #88ddff #9966bb #884499 #993355 #8866ee #ee88aa #9977cc #ddcc00 #559988
#448877 #996644 #996699 #669955 #aabbee #8844bb #bb88ee #77ddbb #aa77ee #88aa77
""".split()  # noqa: SIM905

_BEHAVIOR_COLORS = {"post": "#8794a6", "retweet": "#009e73", "reply": "#e69f00", "mention": "#cc79a7"}

# These read on light and dark backgrounds alike.
NEUTRAL = "#7d8694"
FAINT = "rgba(125, 134, 148, 0.18)"
CLEAR = "rgba(0, 0, 0, 0)"


def topic_color(topic: int) -> str:
    return _TOPIC_COLORS[int(topic) % len(_TOPIC_COLORS)]


def behavior_color(behavior: str) -> str:
    return _BEHAVIOR_COLORS.get(behavior, NEUTRAL)
