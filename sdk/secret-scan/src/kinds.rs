//! The secrets that the guard knows, by the formats that their providers publish.
//! Where a provider has changed a length, or promises none, the range is generous.

use crate::format::Alphabet::{Base62, Base64, Base64Url, Bearer, Digits, Escaped, Gap, Hex, Lower, Upper, Uuid};
use crate::format::Part::Text;
use crate::format::Shape::{
    Chosen, Infixed, Login, Manifest, Named, Prefixed, PrivateKey, Told, Unmarked, UrlPassword,
};
use crate::format::{Kind, Shape, chars, run};

/// The longest run of a format that carries data, and so grows with it.
const ANY_LENGTH: usize = usize::MAX;

const fn kind(id: &'static str, anchors: &'static [&'static str], shape: Shape) -> Kind {
    Kind { id, anchors, shape }
}

/// A value from a `.env` file or a variable, which the host has found.
pub const KNOWN_VALUE: Kind = kind("known-value", &[], Told);
/// What a command such as `printenv DB_PASSWORD` prints.
pub const PRINTED_SECRET: Kind = kind("printed-secret", &[], Told);

/// Where two kinds match at one place, the earlier wins.
#[rustfmt::skip]
pub const KINDS: &[Kind] = &[
    // Source hosts and CI
    kind("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Prefixed(&[chars(Base62, 30, 255)])),
    kind("github-fine-grained-token", &["github_pat_"], Prefixed(&[chars(Base64Url, 60, 255)])),
    kind("gitlab-token", &["glpat-"], Prefixed(&[chars(Bearer, 20, 320)])),
    kind("gitlab-ci-token", &["glptt-", "glrt-", "glrtr-", "glcbt-", "gldt-", "glft-", "glffct-", "glimt-", "glagent-", "gloas-", "glsoat-", "GR1348941"],
        Prefixed(&[chars(Bearer, 20, 320)])),
    kind("atlassian-token", &["ATATT3", "ATCTT3"], Prefixed(&[chars(Bearer, 100, 400)])),
    kind("bitbucket-app-password", &["ATBB"], Prefixed(&[chars(Base62, 28, 36)])),
    kind("circleci-token", &["CCIPAT_", "CCIPRJ_"], Prefixed(&[chars(Base64Url, 50, 80)])),
    kind("buildkite-token", &["bkua_", "bkaa_", "bkct_"], Prefixed(&[chars(Bearer, 40, 160)])),
    kind("sourcegraph-token", &["sgp_"], Prefixed(&[chars(Base64Url, 40, 64)])),
    kind("sonar-token", &["squ_", "sqp_", "sqa_"], Prefixed(&[chars(Hex, 40, 40)])),

    // Package registries
    kind("npm-token", &["npm_"], Prefixed(&[chars(Base62, 36, 48)])),
    kind("pypi-token", &["pypi-AgE"], Prefixed(&[chars(Base64Url, 50, ANY_LENGTH)])),
    kind("rubygems-key", &["rubygems_"], Prefixed(&[chars(Hex, 48, 48)])),
    kind("crates-io-token", &["cio"], Prefixed(&[chars(Base62, 32, 32)])),
    kind("nuget-key", &["oy2"], Prefixed(&[chars(Lower, 43, 43)])),
    kind("clojars-token", &["CLOJARS_"], Prefixed(&[chars(Base62, 60, 60)])),
    kind("docker-token", &["dckr_pat_", "dckr_oat_"], Prefixed(&[chars(Base64Url, 24, 64)])),
    kind("docker-swarm-token", &["SWMTKN-1-", "SWMKEY-1-"], Prefixed(&[chars(Escaped, 40, 90)])),
    kind("jfrog-token", &["AKCp", "cmVmdGtu"], Prefixed(&[chars(Base62, 56, 76)])),

    // Clouds and hosting
    kind("aws-key-pair", &["AKIA", "ASIA"], Prefixed(&[chars(Upper, 16, 16), chars(Gap, 1, 8), chars(Base64, 40, 40)])),
    kind("aws-access-key-id", &["AKIA", "ASIA", "ABIA", "ACCA"], Prefixed(&[chars(Upper, 16, 16)])),
    kind("aws-secret-key", &["secret_access_key", "secret-access-key", "secretaccesskey", "aws_secret_key", "awssecretkey", "aws_secret"],
        Named(run(Base64, 40, 40))),
    kind("aws-session-token", &["aws_session_token", "aws_security_token", "sessiontoken"],
        Named(run(Base64, 100, ANY_LENGTH))),
    kind("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], Prefixed(&[chars(Base64, 100, 4096)])),
    kind("google-api-key", &["AIza"], Prefixed(&[chars(Base64Url, 35, 35)])),
    kind("gemini-key", &["AQ.A"], Prefixed(&[chars(Base64Url, 40, 120)])),
    kind("google-oauth-secret", &["GOCSPX-"], Prefixed(&[chars(Base64Url, 28, 28)])),
    kind("google-access-token", &["ya29."], Prefixed(&[chars(Bearer, 40, ANY_LENGTH)])),
    kind("google-refresh-token", &["1//0"], Prefixed(&[chars(Base64Url, 40, 200)])),
    kind("azure-storage-key", &["accountkey", "sharedaccesskey"], Named(run(Base64, 43, 88))),
    kind("azure-client-secret", &["7Q~", "8Q~"], Infixed(run(Bearer, 3, 4), &[chars(Bearer, 31, 34)])),
    kind("azure-service-key", &["JQQJ99"], Infixed(run(Base62, 52, 52), &[chars(Base62, 26, 30)])),
    kind("azure-signature", &["?sig", "&sig", ";sig", "u0026sig"], Named(run(Escaped, 43, 140))),
    kind("alibaba-access-key-id", &["LTAI"], Prefixed(&[chars(Base62, 16, 20)])),
    kind("tencent-secret-id", &["AKID"], Prefixed(&[chars(Base62, 32, 32)])),
    kind("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], Prefixed(&[chars(Hex, 64, 64)])),
    kind("cloudflare-key", &["cfut_", "cfat_", "cfk_"], Prefixed(&[chars(Base62, 40, 56)])),
    kind("cloudflare-token", &["cloudflare_api_token", "cloudflare_api_key", "cf_api_token", "cf_api_key"],
        Named(run(Base64Url, 37, 64))),
    kind("heroku-token", &["HRKU-"], Prefixed(&[chars(Base64Url, 36, 64)])),
    kind("heroku-legacy-key", &["heroku_api_key"], Named(run(Uuid, 36, 36))),
    kind("fly-token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], Prefixed(&[chars(Bearer, 43, ANY_LENGTH)])),
    kind("netlify-token", &["nfp_", "nfc_", "nfo_", "nfu_", "nfb_"], Prefixed(&[chars(Base62, 36, 40)])),
    kind("vercel-token", &["vcp_", "vci_", "vca_", "vcr_", "vck_"], Prefixed(&[chars(Base62, 24, 80)])),
    kind("render-key", &["rnd_"], Prefixed(&[chars(Base62, 28, 32)])),
    kind("tailscale-key", &["tskey-"], Prefixed(&[chars(Base64Url, 30, 120)])),
    kind("terraform-token", &[".atlasv1."], Infixed(run(Base62, 14, 14), &[chars(Base64Url, 60, 90)])),
    kind("pulumi-token", &["pul-"], Prefixed(&[chars(Hex, 40, 40)])),
    kind("openshift-token", &["sha256~"], Prefixed(&[chars(Base64Url, 43, 43)])),

    // Secret stores
    kind("vault-token", &["hvs.", "hvb.", "hvr."], Prefixed(&[chars(Base64Url, 24, ANY_LENGTH)])),
    kind("doppler-token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct.", "dp.scim.", "dp.audit."],
        Prefixed(&[chars(Bearer, 40, 100)])),
    kind("1password-token", &["ops_eyJ"], Prefixed(&[chars(Bearer, 100, ANY_LENGTH)])),
    kind("age-key", &["AGE-SECRET-KEY-1"], Prefixed(&[chars(Upper, 58, 58)])),

    // Models
    kind("anthropic-key", &["sk-ant-"], Prefixed(&[chars(Base64Url, 32, 200)])),
    kind("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], Prefixed(&[chars(Base64Url, 32, 250)])),
    kind("openrouter-key", &["sk-or-v1-"], Prefixed(&[chars(Hex, 64, 64)])),
    // Older OpenAI keys, and those of DeepSeek and the many others that copied the form.
    kind("model-api-key", &["sk-"], Prefixed(&[chars(Base62, 32, 100)])),
    kind("huggingface-token", &["hf_", "api_org_"], Prefixed(&[chars(Base62, 34, 40)])),
    kind("groq-key", &["gsk_"], Prefixed(&[chars(Base62, 48, 56)])),
    kind("xai-key", &["xai-"], Prefixed(&[chars(Base62, 70, 90)])),
    kind("perplexity-key", &["pplx-"], Prefixed(&[chars(Base62, 40, 56)])),
    kind("replicate-token", &["r8_"], Prefixed(&[chars(Base62, 37, 40)])),
    kind("nvidia-key", &["nvapi-"], Prefixed(&[chars(Base64Url, 60, 80)])),
    kind("langsmith-key", &["lsv2_pt_", "lsv2_sk_"], Prefixed(&[chars(Hex, 32, 32), Text("_"), chars(Hex, 10, 10)])),
    kind("cerebras-key", &["csk-"], Prefixed(&[chars(Lower, 48, 48)])),
    kind("together-key", &["tgp_v1_"], Prefixed(&[chars(Base64Url, 40, 60)])),
    kind("wandb-key", &["wandb_v1_"], Prefixed(&[chars(Base64Url, 60, 100)])),
    kind("tavily-key", &["tvly-"], Prefixed(&[chars(Base64Url, 32, 64)])),
    kind("pinecone-key", &["pcsk_"], Prefixed(&[chars(Base64Url, 60, 90)])),

    // Data
    kind("databricks-token", &["dapi"], Prefixed(&[chars(Hex, 32, 32)])),
    kind("planetscale-token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], Prefixed(&[chars(Bearer, 32, 64)])),
    kind("supabase-token", &["sbp_", "sb_secret_"], Prefixed(&[chars(Base64Url, 30, 64)])),
    kind("mongodb-secret", &["mdb_sa_sk_"], Prefixed(&[chars(Base64Url, 32, 64)])),
    kind("apify-token", &["apify_api_", "apify_ui_"], Prefixed(&[chars(Base62, 30, 48)])),
    kind("neon-key", &["napi_"], Prefixed(&[chars(Base62, 60, 70)])),
    kind("airtable-token", &["pat"], Prefixed(&[chars(Base62, 14, 14), Text("."), chars(Hex, 64, 64)])),
    kind("prefect-key", &["pnu_", "pnb_"], Prefixed(&[chars(Base62, 36, 36)])),

    // Payments and shops
    kind("stripe-key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "sk_org_"],
        Prefixed(&[chars(Base62, 20, 250)])),
    kind("stripe-webhook-secret", &["whsec_"], Prefixed(&[chars(Base64, 24, 100)])),
    kind("square-token", &["sq0atp-", "sq0csp-"], Prefixed(&[chars(Base64Url, 22, 50)])),
    kind("square-access-token", &["EAAA"], Prefixed(&[chars(Base64Url, 60, 60)])),
    kind("braintree-token", &["access_token$production$"],
        Prefixed(&[chars(Lower, 16, 16), Text("$"), chars(Hex, 32, 32)])),
    kind("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], Prefixed(&[chars(Hex, 32, 32)])),
    kind("flutterwave-key", &["FLWSECK-", "FLWSECK_TEST-"], Prefixed(&[chars(Hex, 32, 32)])),
    kind("easypost-key", &["EZAK", "EZTK"], Prefixed(&[chars(Base62, 54, 54)])),
    kind("shippo-token", &["shippo_live_", "shippo_test_"], Prefixed(&[chars(Hex, 40, 40)])),

    // Chat and mail
    kind("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xoxe.xoxb-", "xoxe.xoxp-"],
        Prefixed(&[chars(Base64Url, 24, 250)])),
    kind("slack-app-token", &["xapp-"], Prefixed(&[chars(Digits, 1, 1), Text("-"), chars(Base64Url, 30, 120)])),
    kind("slack-cookie", &["xoxd-"], Prefixed(&[chars(Escaped, 40, ANY_LENGTH)])),
    kind("slack-webhook", &["hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/"],
        Prefixed(&[chars(Base64, 40, 100)])),
    kind("teams-webhook", &["/IncomingWebhook/"], Prefixed(&[chars(Hex, 32, 32), Text("/"), chars(Escaped, 36, 120)])),
    kind("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
        Prefixed(&[chars(Digits, 17, 20), Text("/"), chars(Base64Url, 60, 80)])),
    // The start of the bot's numeric id, in base64.
    kind("discord-bot-token", &["MTA", "MTE", "MTI", "MTM", "MTQ", "MTU"],
        Prefixed(&[chars(Base62, 21, 25), Text("."), chars(Base64Url, 6, 6), Text("."), chars(Base64Url, 27, 40)])),
    kind("discord-named-token", &["discord_token", "discord_bot_token"], Named(run(Bearer, 59, 80))),
    kind("telegram-bot-token", &[":AA"], Infixed(run(Digits, 8, 10), &[chars(Base64Url, 32, 34)])),
    kind("twilio-token", &["twilio_auth_token", "twilio_api_key", "twilio_api_secret"], Named(run(Base62, 32, 34))),
    kind("twilio-api-key", &[
        "SK0", "SK1", "SK2", "SK3", "SK4", "SK5", "SK6", "SK7", "SK8", "SK9", "SKa", "SKb", "SKc", "SKd", "SKe", "SKf",
    ], Prefixed(&[chars(Hex, 31, 31)])),
    kind("sendgrid-key", &["SG."], Prefixed(&[chars(Base64Url, 20, 24), Text("."), chars(Base64Url, 40, 50)])),
    kind("mailgun-key", &["key-"], Prefixed(&[chars(Hex, 32, 32)])),
    kind("mailchimp-key", &["-us"], Infixed(run(Hex, 32, 32), &[chars(Digits, 1, 2)])),
    kind("brevo-key", &["xkeysib-", "xsmtpsib-"], Prefixed(&[chars(Hex, 64, 64), Text("-"), chars(Base62, 16, 16)])),
    kind("resend-key", &["re_"], Prefixed(&[chars(Base62, 8, 8), Text("_"), chars(Base62, 24, 24)])),
    kind("facebook-token", &["EAA"], Prefixed(&[chars(Base62, 90, 400)])),

    // Monitoring
    kind("datadog-key", &["dd_api_key", "dd_app_key", "dd-api-key", "dd-application-key", "datadog_api_key", "datadog_app_key"],
        Named(run(Hex, 32, 40))),
    kind("new-relic-key", &["NRAK-", "NRAA-", "NRII-", "NRIQ-"], Prefixed(&[chars(Base64Url, 27, 32)])),
    kind("grafana-token", &["glsa_", "glc_", "eyJrIjoi"], Prefixed(&[chars(Bearer, 32, 400)])),
    kind("sentry-token", &["sntrys_", "sntryu_", "sntrya_", "sntryi_"], Prefixed(&[chars(Bearer, 64, 400)])),
    kind("dynatrace-token", &["dt0c01.", "dt0s01.", "dt0s02.", "dt0s16."],
        Prefixed(&[chars(Base62, 8, 24), Text("."), chars(Base62, 64, 64)])),
    kind("posthog-key", &["phx_"], Prefixed(&[chars(Base62, 40, 52)])),

    // Work tools
    kind("notion-token", &["ntn_", "secret_"], Prefixed(&[chars(Base62, 43, 46)])),
    kind("linear-key", &["lin_api_", "lin_oauth_"], Prefixed(&[chars(Base62, 40, 64)])),
    kind("figma-token", &["figd_"], Prefixed(&[chars(Base64Url, 40, 60)])),
    kind("postman-key", &["PMAK-"], Prefixed(&[chars(Hex, 24, 24), Text("-"), chars(Hex, 34, 34)])),
    kind("hubspot-token", &["pat-na1-", "pat-na2-", "pat-eu1-"], Prefixed(&[chars(Uuid, 36, 36)])),
    kind("dropbox-token", &["sl."], Prefixed(&[chars(Bearer, 130, ANY_LENGTH)])),
    kind("contentful-token", &["CFPAT-"], Prefixed(&[chars(Base64Url, 40, 64)])),
    kind("adobe-client-secret", &["p8e-"], Prefixed(&[chars(Base64Url, 32, 32)])),
    kind("readme-key", &["rdme_"], Prefixed(&[chars(Lower, 70, 70)])),
    kind("typeform-token", &["tfp_"], Prefixed(&[chars(Base64Url, 40, 70)])),
    kind("mapbox-secret-token", &["sk.eyJ"],
        Prefixed(&[chars(Base64Url, 40, 400), Text("."), chars(Base64Url, 20, 30)])),

    // No one provider
    kind("jwt", &["eyJ"],
        Prefixed(&[chars(Base64Url, 10, ANY_LENGTH), Text(".ey"), chars(Base64Url, 10, ANY_LENGTH), Text("."), chars(Base64Url, 20, ANY_LENGTH)])),
    kind("url-password", &["://", "?password=", "&password="], UrlPassword),
    kind("private-key", &["-----BEGIN ", "-----END ", "---- BEGIN ", "Private-Lines:"], PrivateKey),
    // The first line of a private key in base64, as Kubernetes stores it.
    kind("encoded-private-key", &[
        "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t",
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVkt",
        "LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0t",
        "LS0tLS1CRUdJTiBPUEVOU1NIIFBSSVZBVEUg",
    ], Prefixed(&[chars(Base64, 60, ANY_LENGTH)])),
    kind("authorization-header", &["bearer ", "authorization: basic ", "authorization: token "], Unmarked),
    kind("named-secret", &[
        "secret", "password", "passwd", "passphrase", "_pass", "token", "api_key", "api-key", "apikey",
        "secret_key", "secret-key", "secretkey", "secret_key_base", "private_key", "privatekey",
        "_KEY", "_auth", "\"auth\"", "access_key", "auth_key", "master_key", "encryption_key", "signing_key",
    ], Unmarked),
    kind("password", &[
        "password", "passwd", "passphrase", "pass", "pwd", "_pw", "psk", "secret", "masterauth", "bindpw", "rootpw", "token", "key", "salt",
    ], Chosen),
    kind("login", &[
        " -u", "--user", "--proxy-user", " --auth", " -p", " -a", " -w", "identified by", "convertto-securestring",
        "chpasswd", "htpasswd -b", "htpasswd -cb", "htpasswd -nb", "cookie: ",
        "net user ", "@tcp(", "sqlplus ", "oracle:thin:", ":5432:",
        "\"secretstring\":", "\"securestring\"", "\"sensitive\": true", "\"sensitive\":true", "\"keyname\"",
        ".login(", "auth=(", "basicauth(", "basic_auth(", "auth.basic(", "mysqli(", "mysqli_connect(", "new pdo(",
        "getconnection(", "credential(", "credentials(", "new sequelize(",
    ], Login),
    kind("kubernetes-secret", &["data:\n", "data:\r\n", "data\": {\n"], Manifest),
    KNOWN_VALUE,
    PRINTED_SECRET,
];
