from dataclasses import replace

import numpy as np
from made_up import themed_posts

import stbtm
from stbtm.meaning import embedding
from stbtm.meaning.encoders import EncoderUnavailable
from stbtm.workspace.visitors import Visitors


def test_an_uploaded_model_makes_the_server_open_no_encoder_that_it_names(tmp_path, monkeypatch):
    model = stbtm.fit(
        themed_posts(200), topics=3, sweeps=5, embeddings=np.random.default_rng(0).normal(size=(200, 8))
    )
    folder, fit, opened = str(tmp_path), model.fit, []
    corpus = replace(fit.corpus, vectors=replace(fit.vectors, encoder=folder))
    model.of(replace(fit, corpus=corpus, settings=replace(fit.settings, encoder=folder))).save(
        tmp_path / "m.stbtm"
    )

    def open_encoder(name, progress):
        opened.append(name)
        raise EncoderUnavailable("There is none.")

    monkeypatch.setattr(embedding, "open_encoder", open_encoder)
    visitors = Visitors()
    _, workspace = visitors.admit(None)
    with (tmp_path / "m.stbtm").open("rb") as file:
        workspace.add_model_file("m.stbtm", file)
    uploaded = workspace.model(workspace.opened())
    uploaded.refit()
    uploaded.transform(themed_posts(5))
    assert opened == []
    stbtm.load(tmp_path / "m.stbtm").refit()
    assert opened == [folder]
