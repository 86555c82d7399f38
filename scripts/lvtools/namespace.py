"""Whether this process is in a PID namespace, as in a container. There a service takes LV_SERVICE=1."""

import os

# The kernel gives its first namespace this fixed number.
IN_PID_NAMESPACE = os.stat("/proc/self/ns/pid").st_ino != 0xEFFFFFFC

# What it takes here for the command to use the service: elsewhere nothing, so that its default is tested.
COMMAND_SERVED = {"LV_SERVICE": "1"} if IN_PID_NAMESPACE else {}
