name: generic
description: Scans every field.
