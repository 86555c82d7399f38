"""A lit format that runs each test once per backend.

`service` is Vulkan through the device service. `lanes@64` or `lanes@64+fences` is that with a GPU's kernels.
"""

import lit.formats


class EachBackend(lit.formats.ShTest):
    def __init__(self, backends):
        super().__init__()
        self.backends = backends

    def execute(self, test, lit_config):
        for backend in self.backends:
            simulation = backend.replace("+", ",") if "@" in backend else ""
            is_served = backend not in ("cpu", "vulkan")
            test.config.environment |= {
                "LV_BACKEND": "vulkan" if is_served else backend,
                "LV_SERVICE": "1" if is_served else "",
                "LV_TEST_DEVICE": simulation,
            }
            result = super().execute(test, lit_config)
            if result.code.isFailure:
                result.output = f"On the backend {backend}:\n{result.output}"
                break
        return result
