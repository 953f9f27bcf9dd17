"""All SQL: one repository, and the databases that it runs on."""
