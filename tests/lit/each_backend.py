"""A lit format that runs each test once per backend.

A backend such as `lanes@64` or `lanes@64+fences` is Vulkan with a GPU's kernels, through the device service.
"""

import lit.formats


class EachBackend(lit.formats.ShTest):
    def __init__(self, backends):
        super().__init__()
        self.backends = backends

    def execute(self, test, lit_config):
        for backend in self.backends:
            simulation = backend.replace("+", ",") if "@" in backend else ""
            test.config.environment |= {
                "LV_BACKEND": "vulkan" if simulation else backend,
                "LV_SERVICE": "1" if simulation else "",
                "LV_TEST_DEVICE": simulation,
            }
            result = super().execute(test, lit_config)
            if result.code.isFailure:
                result.output = f"On the backend {backend}:\n{result.output}"
                break
        return result
