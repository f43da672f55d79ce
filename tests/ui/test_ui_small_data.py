from made_up import themed_posts

import stbtm


def test_pages_say_when_there_is_too_little_to_go_on(workspace, visit, html_of):
    assert "little more than chance" not in html_of(visit("topics"))
    workspace.update(lambda _: stbtm.fit(themed_posts(100).assign(time="2024-03-01T12:00Z"), sweeps=5))
    assert "little more than chance" in html_of(visit("topics"))
    assert "span too few" in html_of(visit("bursts"))
