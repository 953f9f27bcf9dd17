"""Whole stacks: export, import, merge, backup and the audit trail."""
