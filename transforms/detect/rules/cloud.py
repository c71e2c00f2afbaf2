"""Cloud resources and Windows security identifiers."""

import re
from collections.abc import Iterator

from ..rule import Found, Match, Rule, groups
from ..vocabulary import all_generic


def _arn(match: Match) -> Iterator[Found]:
    if match["account"] == "aws":
        return  # The provider's own policies and roles.
    if match["account"]:
        yield *match.span("account"), "CLOUD_ID"
    resource = match["resource"].rstrip(".,:")
    kind = re.match(r"([\w-]+)[/:](?=.)", resource) if match["service"] != "s3" else None
    start = match.start("resource") + (kind.end() if kind else 0)
    name = resource[kind.end() if kind else 0 :].removesuffix("/*")
    if name and name not in ("root", "*"):
        is_user = kind and kind[1] == "user" and "/" not in name
        yield start, start + len(name), "USERNAME" if is_user else "CLOUD_ID"


RULES = (
    Rule(
        "windows-sid",
        trigger=r"s-1-(?:5-21|12-1)-",
        # The relative id stays: 500 tells the reader "Administrator".
        pattern=r"""(?i)(?<![^\W_])S-1-(?:5-21-(?P<WINDOWS_SID>\d{1,10}-\d{1,10}-\d{1,10})
                                        | 12-1-(?P<WINDOWS_SID_2>\d{1,10}(?:-\d{1,10}){3}))
                            (?!\d)""",
        examples=("owner S-1-5-21-«WINDOWS_SID:1004-2005-3006»-500", "S-1-5-18 and S-1-5-32-544"),
    ),
    Rule(
        "aws-arn",
        trigger=r"arn:aws",
        pattern=r"""\barn:aws[a-z-]{0,10}:(?P<service>[\w-]{1,40}):[\w*-]{0,30}:
                    (?P<account>\d{12}|aws|):
                    (?P<resource>[\w+=.@/:*$-]*+)""",
        read=_arn,
        examples=(
            "arn:aws:iam::«CLOUD_ID:111122223333»:user/«USERNAME:kim» "
            "arn:aws:s3:::«CLOUD_ID:logs-x»/*",
            "arn:aws:iam::aws:policy/ReadOnlyAccess",
        ),
    ),
    Rule(
        "aws-resource",
        trigger=r"-[0-9a-f]{8}|\b(?:o|d|ou-\w+)-\w{8}|a[a-z]{2}a[a-z0-9]{16}|account|aws \d",
        pattern=r"""(?<![\w-])(?: (?P<CLOUD_ID>
                    (?:i|vpc|subnet|sg|sgr|eni|eni-attach|snap|vol|ami|igw|nat|rtb|acl|eipalloc
                      |eipassoc|vpce|tgw|lt|fs|r|pcx)
                                    -(?=[a-f]*\d)[0-9a-f]{8,17}
                            | (?:o|ou-[a-z\d]{4}|d)-(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,12}
                            | A(?:ID|RO|GP|NP|IP)A[A-Z0-9]{16,17})
                      | (?i:account(?:[ ](?:id|number))?|aws)[ ]
                        (?P<CLOUD_ID_2>\d{12}|\d{4}-\d{4}-\d{4})
                      | (?P<CLOUD_ID_3>\d{12})(?=[ ]eni-) )(?![\w-])""",
        read=groups,
        examples=(
            "«CLOUD_ID:i-0123456789abcdef0» in «CLOUD_ID:vpc-0a1b2c3d», account "
            "«CLOUD_ID:111122223333»",
        ),
    ),
    Rule(
        "azure-resource",
        trigger=r"/resourcegroups/",
        pattern=r"""(?i)/resourceGroups/(?P<CLOUD_ID>[\w.()-]{1,90}+)
                    (?:/providers/[\w.]{1,60}+/\w{1,60}+/(?P<CLOUD_ID_2>[\w-]{1,128}+))?""",
        examples=(
            "/resourceGroups/«CLOUD_ID:rg-a»/providers/Microsoft.Compute/virtualMachines/«CLOUD_ID:vm1»",
        ),
    ),
    Rule(
        "cloud-option",
        trigger=r"--(?:resource-group|bucket|account-name|vault-name|cluster|subscription)",
        pattern=r"""--(?:resource-group|bucket|account-name|vault-name|cluster(?:-name)?
                    |subscription)[ =]\"?(?P<CLOUD_ID>[A-Za-z][\w.-]{2,90}+)""",
        confirm=lambda match: not all_generic(match["CLOUD_ID"]),
        examples=("az vm stop --resource-group «CLOUD_ID:rg-zorvia» --bucket name",),
    ),
    Rule(
        "gcp-project",
        trigger=r"projects/|--project|ocid1\.",
        pattern=r"""(?: (?:(?<![\w/])|(?<=\.com/))projects/(?=[a-z]*[\d-]) | --project[ =] )
                    (?P<CLOUD_ID>[a-z\d][a-z\d-]{4,28}[a-z\d])(?![\w.-]*\w)
                    | \b(?P<CLOUD_ID_2>ocid1\.[a-z]{2,30}\.[\w.-]{20,200}+)""",
        examples=("projects/«CLOUD_ID:zorvia-prod-17»/zones/a", "/srv/projects/site-2"),
    ),
)
