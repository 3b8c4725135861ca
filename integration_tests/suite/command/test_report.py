"""dbt-dedup report, and its page in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from harness.orders import model_sql
from suite.versions.shop import ONE_WORKER

LATEST = {"key": "k", "order_by": "_ingested_at desc, _id desc"}
SECRET = "<img src=x onerror=alert(1)>secret"
ODD_COLUMN = "<b>note</b>"


def add_model(shop, name, sql="select *", materialized="dedup_view", settings=LATEST):
    """Ten days of 200 new keys each."""
    shop.query(
        f"create table {name}_raw as select n as _id, n as k, '{SECRET}' as \"{ODD_COLUMN}\", "
        " 1 as extra, timestamp '2024-01-01' + to_days((n // 200)::integer) as _ingested_at"
        " from range(2000) as t (n)"
    )
    shop.model(name, model_sql(settings, materialized, f"{sql} from {name}_raw"))


def load_again(shop, name, keys, day, changes=""):
    shop.query(
        f"insert into {name}_raw select * replace (_id + 5000 as _id,"
        f" timestamp '2024-01-{day}' as _ingested_at{changes}) from {name}_raw where k < {keys}"
    )


def troubled_project(shop):
    for name in ("sound", "stale", "disagreeing", "unbuilt"):
        add_model(shop, name)
    add_model(shop, "flooded", materialized="dedup_table")
    add_model(shop, "crashing", "select _id, k, extra, _ingested_at")
    shop.yaml(
        "models/tests.yml",
        {"models": [{"name": "disagreeing", "data_tests": ["dbt_dedup.duplicates_agree"]}]},
    )
    load_again(shop, "flooded", 1500, 12)
    load_again(shop, "disagreeing", 1, 12, ", 2 as extra")
    shop.dbt("run", "--exclude", "unbuilt")
    load_again(shop, "stale", 1, 12)
    shop.query("alter table crashing_raw drop column extra")
    return shop


@pytest.fixture(scope="module")
def troubled(project_under):
    return troubled_project(project_under("1.11"))


@pytest.fixture(scope="module")
def open_page(request):
    """A function from a file and a width to that page, in Chromium. No page may ask for anything else."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if request.config.getoption("--require-engines") else pytest.skip)(
            "Chromium is not installed"
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def opened(file, width=1280):
            page, requests = browser.new_page(viewport={"width": width, "height": 900}), []
            page.on("request", lambda sent: requests.append(sent.url))
            page.goto(file.as_uri())
            assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            return page

        yield opened
        browser.close()


def overview(page):
    rows = page.locator("#overview tbody tr").all()
    return [[cell.inner_text() for cell in row.locator("th, td").all()] for row in rows]


@pytest.mark.xdist_group("report")
def test_the_page_opens_with_what_needs_attention(troubled, open_page, tmp_path):
    output = troubled.command("report", "-o", tmp_path / "page.html", "--fail-on", "error", status=3)
    assert "Models that need attention: 5 of 6" in output and "extra" in output
    assert "secret" not in (tmp_path / "page.html").read_text()

    page = open_page(tmp_path / "page.html")
    rows = {name: cells for name, *cells in overview(page)}
    assert [(name, cells[0]) for name, cells in rows.items()] == [
        ("crashing", "broken"),
        ("unbuilt", "broken"),
        ("disagreeing", "failing"),
        ("stale", "failing"),
        ("flooded", "warning"),
        ("sound", "sound"),
    ]
    assert "days" in rows["stale"][1] and rows["sound"][1] == "0:00:00" and rows["sound"][2].endswith("UTC")
    assert (rows["flooded"][3], rows["sound"][3]) == (f"{1500 / 3500:.1%}", "0.0%")

    page = open_page(tmp_path / "page.html", width=360)
    page.get_by_role("link", name="flooded").click()
    section = page.locator("section:target")
    assert "The load of 2024-01-12 stands out: 1,500 of its 1,500 rows are copies" in section.inner_text()
    assert "Find the load with the read load_stats" in section.inner_text()
    section.get_by_text("The loads in figures").click()
    assert section.locator(".loads tr").count() == 12
    assert page.locator(".unusual").count() == 1 and page.locator("img").count() == 4


@pytest.mark.xdist_group("report")
@pytest.mark.slow
def test_rows_show_as_text_when_asked_for(troubled, open_page, tmp_path):
    options = ["--select", "disagreeing", "--since", "2024-01-10", "--show-rows"]
    troubled.command("report", "-o", tmp_path / "page.html", *options)

    page = open_page(tmp_path / "page.html", width=360)
    assert [row[0] for row in overview(page)] == ["disagreeing"]
    for summary in page.locator("summary").all():
        summary.click()
    text = page.locator("main").inner_text()
    assert SECRET in text and ODD_COLUMN in text and "k = 0" in text
    assert page.locator("img").count() == 1 and page.locator(".loads tr").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.xdist_group("report")
@pytest.mark.slow
def test_exit_codes_and_mistakes(troubled, tmp_path):
    page = ["-o", tmp_path / "page.html"]
    assert "The selection has no" in troubled.command("report", *page, "--select", "tag:none", status=1)
    assert "nowhere" in troubled.command("report", *page, "--target", "nowhere", status=1)
    assert "neither a date" in troubled.command("report", *page, "--since", "lately", status=2)
    assert "There is no folder" in troubled.command("report", "-o", tmp_path / "no" / "page.html", status=2)
    assert not (tmp_path / "page.html").exists()
    troubled.command("report", *page, "--select", "flooded sound", "--fail-on", "error", "--by", "month")


@ONE_WORKER
@pytest.mark.slow
@pytest.mark.on_demand("1.8", "1.12")
@pytest.mark.parametrize("version", ["v2", "1.8", "1.12"])
def test_under_other_versions_of_dbt(project_under, tmp_path, version):
    shop = troubled_project(project_under(version))
    options = ["--exclude", "stale", "--since", "2024-01-05", "--show-rows", "--fail-on", "warning"]
    output = shop.command("report", "-o", tmp_path / "page.html", *options, status=3)
    assert "Models that need attention: 4 of 5" in output
    assert "The load of 2024-01-12 stands out" in (tmp_path / "page.html").read_text()
