"""Keys, roles and the audit trail."""
