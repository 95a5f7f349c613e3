"""One whole review in Firefox, with real mouse and key events."""

from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

_RECORD_ERRORS = """window.faults = [];
    addEventListener("error", (event) => faults.push(event.message));
    addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));"""


class Reviewer:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        """Waits for the condition, and then until the page is drawn."""
        wait = WebDriverWait(self.driver, 60, poll_frequency=0.1)
        wait.until(lambda _: condition())
        wait.until(lambda _: self.driver.is_settled())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def point_at(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return ActionChains(self.driver, duration=50).move_to_element(element)

    def press(self, label):
        named = f"//*[self::button or self::summary][normalize-space()='{label}']"
        self.point_at(self.driver.find_element(By.XPATH, named)).click().perform()

    def is_in_sight(self, selector):
        top = self.driver.execute_script(
            "return arguments[0].getBoundingClientRect().top", self.find(selector)
        )
        return 0 <= top < 800

    @property
    def link(self):
        return {key: values[0] for key, values in parse_qs(urlsplit(self.driver.current_url).query).items()}

    @property
    def prediction(self):
        return float(self.find(".headline .figure").get_attribute("data-value"))


def test_a_loan_is_reviewed_in_firefox(firefox, serve, loans, tmp_path):
    user, applicant = Reviewer(firefox), loans.examples["An applicant"]

    def assert_models_own():
        edits = {key.removeprefix("set."): float(text) for key, text in user.link.items() if "set." in key}
        assert user.prediction == pytest.approx(loans.explainers[0].predict(applicant | edits)[0])

    firefox.get(serve(loans))
    firefox.execute_script(_RECORD_ERRORS)
    user.until(lambda: True)
    assert user.find(".summary").text.startswith("Declined: ") and "Income (+" in user.find(".summary").text
    assert firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert_models_own()

    user.point_at(user.find("#contributions .point path")).click().perform()
    user.until(lambda: firefox.switch_to.active_element.get_attribute("role") == "slider")
    dot = firefox.switch_to.active_element
    assert "Income" in dot.get_attribute("aria-label")
    user.point_at(dot).click_and_hold().move_by_offset(20, 0).move_by_offset(20, 0).release().perform()
    user.until(lambda: "set.income" in user.link)
    assert float(user.link["set.income"]) > applicant["income"]
    assert_models_own()

    user.press("Reset edits")
    user.until(lambda: "set.income" not in user.link)
    user.press("Try it")
    user.until(lambda: user.find(".summary").text.startswith("Approved: ") and user.is_in_sight(".figure"))
    assert_models_own()

    typing = user.point_at(user.find('[name="set.months"]')).click()
    typing.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys("24", Keys.ENTER).perform()
    user.until(lambda: user.link.get("set.months") == "24")
    assert_models_own()
    user.press("Pin to compare")
    user.until(lambda: "pin.1" in user.link)

    user.press("Model")
    user.until(lambda: "AUC" in user.find("#performance").text)
    size = user.find("#groups tbody td").text
    user.point_at(user.find("#groups tbody button")).click().perform()
    user.until(lambda: user.link.get("tab") == "rows")
    assert f"{size} rows" in user.find("#rows").text
    user.point_at(user.find("#rows tbody button")).click().perform()
    user.until(lambda: "row" in user.link)
    explainer = loans.explainers[0]
    assert user.prediction == pytest.approx(explainer.predict(explainer.row(int(user.link["row"])))[0])

    user.press("Report")
    Select(user.find('select[name="report"]')).select_by_value("all")
    user.until(lambda: user.link.get("report") == "all")
    user.press("Download report")
    pack = tmp_path / "paribus-report.html"
    user.until(lambda: pack.exists() and pack.read_bytes().rstrip().endswith(b"</html>"))
    assert firefox.execute_script("return faults") == []

    firefox.get(pack.as_uri())
    WebDriverWait(firefox, 60).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, ".main-svg"))
    assert user.find("h1").text == "Review of Logistic regression and 2 cases"
