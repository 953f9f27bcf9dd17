"""Steps that the browser tests share."""

from playwright.sync_api import expect


def rows(page):
    return page.locator(".row .text")


def button(page, name, within="body"):
    return page.locator(within).get_by_role("button", name=name, exact=True)


def press(page, name, within="body"):
    button(page, name, within).click()


def keys(page, *pressed):
    """Each once the page has finished with the last, as a person would."""
    for key in pressed:
        settle(page)
        page.keyboard.press(key)


def settle(page):
    view = page.evaluate("location.hash").partition("?")[0].split("/")[1]
    expect(page.locator(f"nav [aria-current][href^='#/{view}']")).to_have_count(1)
    expect(page.locator("main[aria-disabled], main [aria-busy]")).to_have_count(0)


def hold(page, pattern):
    """Keep back the requests whose address matches. It returns the function that lets them go."""
    held = []
    page.route(pattern, lambda route: held.append(route))

    def release():
        count = len(held)
        page.route(pattern, lambda route: route.continue_())
        for route in held:
            route.continue_()
        return count

    return release
