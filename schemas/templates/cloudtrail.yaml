name: cloudtrail
description: AWS CloudTrail records and looked-up events.
recognize:
  - ["**.eventSource", "**.userIdentity"]
  - ["**.CloudTrailEvent"]
  - ["**.eventSource", "**.userIdentity.*"]
fields:
  "**.Resources.ResourceName": {expect: CLOUD_ID}
  "**.roleName": {force: CLOUD_ID}
  "**.keyName": {force: CLOUD_ID}
  "**.bucketName": {force: CLOUD_ID}
  "**.roleSessionName": {expect: USERNAME}
  "**.userAgent": rules
  "**.eventName": rules
