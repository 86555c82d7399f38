"""A lit format that runs each test once per backend."""

import lit.formats


class EachBackend(lit.formats.ShTest):
    def __init__(self, backends):
        super().__init__()
        self.backends = backends

    def execute(self, test, lit_config):
        for backend in self.backends:
            test.config.environment["LV_BACKEND"] = backend
            result = super().execute(test, lit_config)
            if result.code.isFailure:
                result.output = f"With LV_BACKEND={backend}:\n{result.output}"
                break
        return result
