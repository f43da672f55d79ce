import json

from made_up import themed_posts
from spread_posts import posts_across_states

import stbtm
from stbtm.locate.locator import locator_of
from stbtm.locate.reasons import held_out_post


def typed(visit, text):
    app = visit("locate")
    return app.text_input[0].set_value(text).run()


def button(app, label):
    return next(each for each in app.button if each.label == label)


def test_the_page_opens_on_an_example_with_an_answer(visit, html_of):
    assert "Most likely" in html_of(visit("locate"))


def test_an_answer_gives_its_words_topics_and_posts(visit, html_of):
    page = html_of(typed(visit, "my glacier"))
    assert "Words that raise the odds of Denver: <b><bdi>glacier" in page
    assert "Its topics" in page
    assert "Posts from Denver on" in page


def test_the_papers_answer_is_one_step_back(visit, html_of):
    app = visit("locate")
    assert len(app.get("plotly_chart")) == 1 and "equation" not in html_of(app)
    app.toggle(key="locate-as-the-paper").set_value(True).run()
    assert len(app.get("plotly_chart")) == 2 and "equation 40" in html_of(app)


def test_a_text_that_tells_nothing_names_no_place(visit, html_of):
    page = html_of(typed(visit, "hello there"))
    assert "Nothing in this text points to a place" in page
    assert "Most likely" not in page


def test_a_place_outside_the_area_is_said_to_be_and_is_on_the_map(visit, html_of):
    app = typed(visit, "by the Eiffel Tower")
    layers = {
        layer["id"]: layer["data"]
        for layer in json.loads(app.get("deck_gl_json_chart")[0].proto.json)["layers"]
    }
    assert layers["labels"] == [{"at": [2.294, 48.858], "text": "Eiffel Tower"}]
    assert [2.294, 48.858] in [dot["at"] for dot in layers["places"]]
    page = html_of(app)
    assert "Eiffel Tower</bdi></b> lies outside" in page
    assert "Most likely" not in page


def test_a_held_out_tweet_reveals_its_true_place(visit, html_of, themed_model):
    app = button(visit("locate"), "Test it on a real tweet").click().run()
    held_out = themed_posts().iloc[locator_of(themed_model.fit).held_out]
    assert app.text_input[0].value in held_out["text"].tolist()
    assert "It was written in" in html_of(app)
    assert "It was written in" not in html_of(app.text_input[0].set_value("surf").run())


def test_no_held_out_tweet_comes_twice_before_all_have_come():
    posts = themed_posts()
    posts.loc[::2, "text"] += " (@ The Diner)"
    model = stbtm.fit(posts, topics=3, sweeps=20)
    held_out = posts["text"][locator_of(model.fit).held_out]
    ordinary = sorted(held_out[held_out.index % 2 == 1])
    assert 1 < len(ordinary) < len(held_out)
    drawn = [held_out_post(model, number)["text"].item() for number in range(2 * len(ordinary))]
    assert sorted(drawn[: len(ordinary)]) == sorted(drawn[len(ordinary) :]) == ordinary


def test_reasons_are_the_answers_own_until_another_place_is_clicked_for_this_text(
    visit, html_of, themed_model
):
    chicago = themed_model.fit.corpus.places.table.set_index("name")["place"]["Chicago"]
    app = visit("locate", place=chicago).text_input[0].set_value("my glacier").run()
    assert "Posts from Denver" in html_of(app)
    app.query_params["reasons"] = chicago
    assert "Posts from Chicago" in html_of(app.run())
    assert "Posts from Honolulu" in html_of(app.text_input[0].set_value("salty reef").run())


def test_an_author_and_a_time_are_named_for_as_long_as_they_count(visit, html_of):
    app = visit("locate").text_input(key="tweet-author").set_value("author1").run()
    app = app.text_input(key="tweet-time").set_value("2024-03-05").run()
    app.selectbox(key="tweet-behavior").set_value("reply")
    page = html_of(app.text_input[0].set_value("salty reef").run())
    assert "sent as <b><bdi>reply" in page
    assert "the author to be <b><bdi>author1" in page
    assert "taken to be <b><bdi>2024-03-05" in page
    assert "to be " not in html_of(app.selectbox(key="example").set_value(0).run())


def test_presenting_offers_no_author_and_forgets_a_typed_one(visit, html_of):
    app = typed(visit, "hello there").text_input(key="tweet-author").set_value("author1").run()
    assert "its author suggests" in html_of(app)
    app = app.toggle(key="present-switch").set_value(True).run().text_input[0].set_value("hello there").run()
    assert "tweet-author" not in [box.key for box in app.text_input]
    assert "Nothing in this text points to a place" in html_of(app)
    assert "Most likely <b><bdi>Denver" in html_of(app.text_input[0].set_value("my glacier").run())
    assert "It was written in" in html_of(button(app, "Test it on a real tweet").click().run())


def test_a_bad_time_is_explained(visit, html_of):
    assert "cannot be read" in html_of(visit("locate").text_input(key="tweet-time").set_value("soon").run())


def test_a_file_is_located_in_bulk(visit):
    app = visit("locate")
    app.file_uploader[0].set_value(("new.csv", b"text\nfresh powder snow\nsalty reef\n", "text/csv")).run()
    assert app.dataframe[0].value["name"].tolist() == ["Denver", "Honolulu"]


def test_each_row_of_a_file_is_answered_and_broken_ones_are_counted(visit, html_of):
    app = visit("locate")
    rows = b"id,text,wave\n1,salty reef,a\n2,too,many,cells\n" + b"1,salty reef,b\n" * 1200
    app.file_uploader[0].set_value(("new.csv", rows, "text/csv")).run()
    assert app.dataframe[0].value["wave"].fillna("").tolist() == ["a", "", *"b" * 1200]
    assert "No post could be read from 1 row" in html_of(app)


def test_presenting_hides_the_own_columns_of_a_located_file(visit):
    app = visit("locate")
    rows = b"id,text,owner\n1,salty reef @kettle,kettle\n2,too,many,kettle\n3,reef,kettle\n"
    app.file_uploader[0].set_value(("new.csv", rows, "text/csv")).run()
    assert "kettle" in app.dataframe[0].value.to_csv()
    shown = app.toggle(key="present-switch").set_value(True).run().dataframe[0].value
    assert len(shown) == 3
    assert "kettle" not in shown.to_csv()


def test_a_file_is_located_at_a_level(visit):
    app = visit("locate")
    app.file_uploader[0].set_value(("new.csv", b"text\nfresh powder snow\nsalty reef\n", "text/csv")).run()
    next(box for box in app.selectbox if box.label == "Answer with").set_value("state").run()
    assert app.dataframe[0].value["name"].tolist() == ["Colorado", "Hawaii"]


def test_a_text_that_tells_only_the_state_is_answered_with_it(visit, html_of, workspace, tmp_path):
    stbtm.fit(posts_across_states(), topics=3, sweeps=20).save(tmp_path / "states.stbtm")
    workspace.open_in_place(tmp_path / "states.stbtm")
    app = typed(visit, "salty reef waves")
    assert "Most likely somewhere in <b><bdi>Texas" in html_of(app)
    assert "state: <b><bdi>Texas" in html_of(app)
    assert "somewhere" not in html_of(app.text_input[0].set_value("icy glacier slope").run())


def test_a_file_with_two_likely_time_columns_is_located(visit):
    rows = "".join(
        f"salty reef,2024-03-{day:02} 09:00Z,2024-03-{29 - day:02} 17:20Z\n" for day in range(1, 21)
    )
    app = visit("locate")
    app.file_uploader[0].set_value(("new.csv", f"text,aaa,bbb\n{rows}".encode(), "text/csv")).run()
    assert app.dataframe[0].value["name"].tolist() == ["Honolulu"] * 20
