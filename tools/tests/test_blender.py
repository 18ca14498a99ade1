"""The manual's suite for Blender, on a scene with two view layers."""
import json
import os
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("blender"), reason="needs Blender")

# The default cube and lamp. The second view layer has no lamp but the sky.
SCENE = """
import bpy, sys
scene = bpy.context.scene
scene.render.engine = 'CYCLES'
scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 16, 12, 100
scene.view_layers.new('Sky').layer_collection.children[0].exclude = True
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
"""


def test_blender_runs_from_another_folder_and_a_view_layer_is_chosen(varbench, root):
    manual = (root / "docs/gate-a-renderer.md").read_text()
    suite = json.loads(re.search(r"as `cycles.json`:\s+```json(.*?)```", manual, re.DOTALL)[1])
    program = suite["programs"][0]
    program["replicates"] = 2

    def run(status):
        varbench.write("project/cycles.json", suite)
        done = varbench("run", "project/cycles.json", "--no-timing", status=status,
                        env={**os.environ, "PWD": str(varbench.folder)})
        return done.stderr, varbench.read("cycles.report.json")["cells"][0]

    assert re.search("Cannot read file .*project/room.blend", run(status=1)[0])
    subprocess.run(["blender", "--background", "--factory-startup", "--python-expr", SCENE, "--",
                    varbench.folder / "project/room.blend"], check=True, capture_output=True)
    assert run(status=0)[1]["measurements"][0]["image"]["channel_names"] == ["R", "G", "B"]

    program["command"][program["command"].index("OPEN_EXR")] = "OPEN_EXR_MULTILAYER"
    assert "several pictures: 'Sky.Combined', 'ViewLayer.Combined'" in run(status=1)[0]
    program["layer"] = "Sky"
    said, cell = run(status=0)
    assert "Sky.Combined.R, Sky.Combined.G, Sky.Combined.B" in said
    # Blender's default sky is this grey.
    assert cell["measurements"][0]["mean"] == pytest.approx(0.050876, rel=2e-3)
