from playwright.sync_api import expect


def test_two_visitors_at_once_see_only_their_own_models(chromium, dashboard, themed_file):
    # Chromium takes this name to the loopback interface, while the server sees a foreign host.
    url = dashboard().replace("localhost", "hosted.localhost") + "/data"
    with chromium.new_context() as one, chromium.new_context() as other:
        pages = {"first": one.new_page(), "second": other.new_page()}
        for page in pages.values():
            page.goto(url)
        for name, page in pages.items():
            expect(page.locator(".open-model")).to_contain_text("Demo")  # not the owner's model
            upload = {
                "name": f"{name}.stbtm",
                "mimeType": "application/zip",
                "buffer": themed_file.read_bytes(),
            }
            box = page.get_by_test_id("stFileUploader").filter(has_text="Open a saved model")
            box.locator("input[type=file]").set_input_files(upload)
            expect(page.locator(".open-model")).to_contain_text(name)
        link = pages["first"].url
        for name, page in pages.items():
            page.goto(link)
            expect(page.locator(".open-model")).to_contain_text(name)
            expect(page.locator("[class*=st-key-once-open-]")).to_have_count(1)  # the demo's


def test_presenting_lasts_from_one_page_to_another_and_across_a_reload(page, dashboard):
    page.goto(dashboard() + "/people")
    page.get_by_text("Hide names", exact=True).click()
    expect(page.locator(".sentence").first).to_contain_text("@user")
    expect(page.get_by_text("An author's places are hidden along with the names.")).to_be_visible()
    page.get_by_test_id("stTopNavLink").filter(has_text="Behavior").click()
    page.wait_for_url("**/behavior?*present=1*")
    page.reload()
    expect(page.locator(".post .note").first).to_contain_text("@user")
