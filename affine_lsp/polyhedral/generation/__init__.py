"""From a schedule to loops and guards."""
