"""Every command and library entry point on inputs that nothing was tuned to, ranked by its gap."""
