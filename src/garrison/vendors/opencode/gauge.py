"""Our plugin sends the context's size, the task and the last message with its payloads."""

from garrison.vendors.gauging import Gauge

GAUGE = Gauge()
