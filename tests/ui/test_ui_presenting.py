import re

import pytest
from made_up import themed_posts

import stbtm


@pytest.fixture(scope="module")
def rude_posts():
    posts = themed_posts(600)
    return posts.assign(user="secret" + posts["user"], text=posts["text"] + " bullshit at 12 Elm Street")


@pytest.fixture(scope="module")
def themed_file(rude_posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("rude") / "rude.stbtm"
    stbtm.fit(rude_posts, topics=3, sweeps=20).rename(0, "bullshit").save(path)
    return path


def revealed(app):
    parts = [str(node.proto) for node in app.main if hasattr(node, "proto")]
    parts += [table.value.to_csv() for table in app.dataframe]
    return set(re.findall("secret|bullshit|12 Elm", " ".join([*parts, str(app.query_params)])))


def test_the_switch_masks_the_page_and_the_link(visit, rude_posts):
    app = visit("people", author=rude_posts["user"][0])
    assert revealed(app) == {"secret", "bullshit", "12 Elm"}
    app.toggle(key="present-switch").set_value(True).run()
    assert not revealed(app)
    assert "present" in app.query_params


def test_an_authors_places_are_hidden(visit, html_of, workspace):
    names = workspace.model(workspace.opened()).fit.corpus.places.table["name"]
    assert any(f"<bdi>{name}</bdi>" in html_of(visit("people")) for name in names)
    assert not any(f"<bdi>{name}</bdi>" in html_of(visit("people", present="1")) for name in names)


def test_a_places_posts_do_not_name_their_authors(visit, html_of):
    assert "<bdi>@secret" in html_of(visit("places"))
    shown = html_of(visit("places", present="1"))
    assert 'class="post"' in shown and "<bdi>@" not in shown


def test_the_filter_neither_lists_own_columns_nor_places_an_author(visit):
    def filters(name, **query):
        app = visit(name, **query)
        return {widget.key for widget in (*app.selectbox, *app.multiselect)} & {
            "filter-column",
            "filter-places",
        }

    assert filters("people") == {"filter-column", "filter-places"}
    assert filters("topics", present="1") == {"filter-places"}
    app = visit("people", present="1")
    places = app.multiselect(key="filter-places")
    places.select(places.options[0]).run()
    assert "No authors are shown" in app.info[0].value


def test_an_author_is_found_by_their_stand_in_and_not_by_their_handle(visit, html_of, rude_posts):
    app = visit("people", present="1")
    assert "@user12<" in html_of(app.text_input(key="author-search").input("user12").run())
    assert "No handle holds" in html_of(
        app.text_input(key="author-search").input(rude_posts["user"][0]).run()
    )


def test_an_uploads_preview_is_masked(visit, workspace, rude_posts, tmp_path):
    rude_posts.to_csv(tmp_path / "rude.csv", index=False)
    with (tmp_path / "rude.csv").open("rb") as file:
        workspace.keep_uploads([("rude.csv", file)])
    assert revealed(visit("data"))
    assert not revealed(visit("data", present="1"))
