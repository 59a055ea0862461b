"""Types the commands of docs/first-listener.md, in order."""

import os
import re
import shutil
import subprocess

from tests.sandbox.layout import CHECKOUT


def test_the_first_listener_goes_as_the_page_says(namespace, tmp_path):
    kubeconfig = shutil.copy(os.environ["KUBECONFIG"], tmp_path)
    page = (CHECKOUT / "docs/first-listener.md").read_text()
    script = f"kubectl config set-context --current --namespace={namespace.name}\n"
    script += "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    done = subprocess.run(
        ["sh", "-exc", script],
        cwd=CHECKOUT,
        env=os.environ | {"KUBECONFIG": kubeconfig},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(done.stdout)
    assert done.returncode == 0
    assert "charged 9.50 for order" in done.stdout
    assert "kubectl kafkalistener reset orders" in done.stdout
