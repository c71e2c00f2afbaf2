"""The learnt scorer: how likely each word is a host, an account, a person or a serial number."""
