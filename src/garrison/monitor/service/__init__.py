"""Keep the monitor running from login, under the system's own service manager."""
