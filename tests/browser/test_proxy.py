"""Both pages behind a real nginx, configured as the manual says: with TLS, under a sub-path."""

import os
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from live_server import HOST_NAME, REPOSITORY, Server
from play_page import type_bits
from playwright.sync_api import Page, expect

TEMPORARY_PATHS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder: Path, listener: socket.socket, server: Server, without: str) -> Iterator[None]:
    """It inherits `listener`, so there is no free port to guess and no start to wait for."""
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST_NAME}"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", "key.pem", "-out", "chain.pem"], cwd=folder, check=True
    )
    manual = (REPOSITORY / "docs/browser.md").read_text()
    config = manual.split("```nginx")[1].split("```")[0]
    paths = "".join(f"{name}_temp_path {folder}/{name}; " for name in TEMPORARY_PATHS)
    for old, new in [
        ("listen 443", f"listen 127.0.0.1:{listener.getsockname()[1]}"),
        ("/etc/ssl/example.org", str(folder)),
        ("7879", str(server.web_port)),
        ("http {", f"http {{ access_log off; {paths}"),
        (without, ""),
    ]:
        assert old in config
        config = config.replace(old, new)
    (folder / "nginx.conf").write_text(f"daemon off; pid {folder}/nginx.pid;\n{config}")
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    command = [program, "-e", "stderr", "-c", str(folder / "nginx.conf")]
    environment = {**os.environ, "NGINX": f"{listener.fileno()};"}
    listener.setblocking(False)
    with subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("names_itself", [False, True], ids=["by Host", "by --public-url"])
def test_both_pages_work_behind_nginx(page: Page, server: Server, tmp_path: Path, names_itself: bool) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"https://{HOST_NAME}:{listener.getsockname()[1]}/guessd"
        server.start(*(["--public-url", url] if names_itself else []))
        with nginx(tmp_path, listener, server, "proxy_set_header Host $http_host;" if names_itself else ""):
            page.goto(url)
            expect(page.get_by_role("status")).to_have_text(re.compile("Live|not answer"))
            assert page.get_by_role("status").inner_text() == "Live"
            server.join("ada").search()
            expect(page.locator("tbody .name")).to_have_text(["ada"])
            expect(page.locator("#invitation .address")).to_have_text(f"{url}/play")
            expect(page.locator("#invitation img")).not_to_have_js_property("naturalWidth", 0)

            page.goto(f"{url}/play/")
            expect(page).to_have_url(f"{url}/play")
            type_bits(page, "01" * 50)
            expect(page.locator("#fair-play")).to_contain_text("Fair play checked")
            page.get_by_role("button", name="Duel").click()
            page.get_by_role("button", name="Invite a friend").click()
            expect(page.get_by_label("Link to this duel")).to_have_value(re.compile(rf"^{url}/play\?table="))
            page.goto("about:blank")
