//! Made-up secrets. They are generated, so that none sits in the repository, from templates that
//! are written apart from the table of kinds.

/// A kind and a template a line. `<a36>` stands for 36 characters of alphabet `a`.
const TEMPLATES: &str = "\
named-secret DB_PASSWORD=<h48>
named-secret \"apiKey\": \"<a80>\"
authorization-header Authorization: Bearer <a80>
github-token ghp_<a36>
github-token ghs_<a36>
github-fine-grained-token github_pat_<a22>_<a59>
gitlab-token glpat-<u20>
gitlab-token glpat-<u27>.01.<l9>
gitlab-ci-token glptt-<h40>
atlassian-token ATATT3xFfGF0<u171>=<U8>
bitbucket-app-password ATBB<a32>
circleci-token CCIPAT_<a22>_<h40>
buildkite-token bkua_<h40>
sourcegraph-token sgp_<h16>_<h40>
sonar-token squ_<h40>
npm-token npm_<a36>
pypi-token pypi-AgEIcHlwaS5vcmc<u150>
rubygems-key rubygems_<h48>
crates-io-token cio<a32>
nuget-key oy2<l43>
clojars-token CLOJARS_<h60>
docker-token dckr_pat_<u27>
docker-swarm-token SWMTKN-1-<l50>-<l25>
gemini-key AQ.Ab8RN6<u44>
azure-signature https://acme.blob.core.windows.net/a?sp=r&sig=<a10>%2B<a32>%3D
cloudflare-key cfut_<a40><h8>
together-key tgp_v1_<u43>
wandb-key wandb_v1_<a27>_<a49>
mongodb-secret mdb_sa_sk_<u40>
apify-token apify_api_<a36>
slack-cookie xoxd-<a40>%2F<a80>%3D
teams-webhook https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/<h32>/<h8>-<h4>-<h4>-<h4>-<h12>
jfrog-token AKCp<a69>
aws-key-pair deploy,AKIA<U16>,<b40>
aws-access-key-id AKIA<U16>
aws-secret-key AWS_SECRET_ACCESS_KEY=<b40>
aws-secret-key \"SecretAccessKey\": \"<b40>\"
aws-session-token aws_session_token = <b400>
aws-bedrock-key ABSK<b128>
google-api-key AIza<u35>
google-oauth-secret GOCSPX-<u28>
google-access-token ya29.<u160>
google-refresh-token 1//0<u99>
azure-storage-key AccountName=store;AccountKey=<b86>==;
azure-client-secret <a3>8Q~<u34>
azure-service-key <a52>JQQJ99<a26>
alibaba-access-key-id LTAI<a20>
tencent-secret-id AKID<a32>
digitalocean-token dop_v1_<h64>
cloudflare-token CLOUDFLARE_API_TOKEN: <u40>
heroku-token HRKU-AA<u58>
heroku-legacy-key HEROKU_API_KEY='<h8>-<h4>-<h4>-<h4>-<h12>'
fly-token fm2_<b500>
netlify-token nfp_<a36>
vercel-token vcp_<a56>
render-key rnd_<a28>
tailscale-key tskey-auth-<a12>CNTRL-<a33>
terraform-token <a14>.atlasv1.<a67>
pulumi-token pul-<h40>
openshift-token sha256~<u43>
vault-token hvs.<u95>
doppler-token dp.st.prd.<a43>
1password-token ops_eyJ<a600>
age-key AGE-SECRET-KEY-1<U58>
anthropic-key sk-ant-api03-<u93>AA
openai-key sk-proj-<u74>T3BlbkFJ<u74>
openrouter-key sk-or-v1-<h64>
model-api-key sk-<a20>T3BlbkFJ<a20>
model-api-key sk-<h32>
huggingface-token hf_<a34>
groq-key gsk_<a52>
xai-key xai-<a80>
perplexity-key pplx-<a48>
replicate-token r8_<a37>
nvidia-key nvapi-<u64>
langsmith-key lsv2_pt_<h32>_<h10>
cerebras-key csk-<l48>
tavily-key tvly-dev-<a32>
pinecone-key pcsk_<a6>_<a63>
databricks-token dapi<h32>
planetscale-token pscale_pw_<u43>
supabase-token sbp_<h40>
neon-key napi_<l64>
airtable-token pat<a14>.<h64>
prefect-key pnu_<a36>
stripe-key sk_live_<a24>
stripe-key rk_live_<a99>
stripe-webhook-secret whsec_<a32>
square-token sq0csp-<u43>
square-access-token EAAA<u60>
braintree-token access_token$production$<l16>$<h32>
shopify-token shpat_<h32>
flutterwave-key FLWSECK-<h32>-X
easypost-key EZAK<a54>
shippo-token shippo_live_<h40>
slack-token xoxb-<d12>-<d13>-<a24>
slack-token xoxp-<d12>-<d12>-<d13>-<h32>
slack-app-token xapp-1-A<U10>-<d13>-<h64>
slack-webhook https://hooks.slack.com/services/T<U8>/B<U10>/<a24>
discord-webhook https://discord.com/api/webhooks/<d19>/<u68>
discord-bot-token MTI<a23>.<u6>.<u38>
discord-named-token DISCORD_TOKEN=OD<a22>.<u6>.<u27>
telegram-bot-token https://api.telegram.org/bot<d10>:AA<u33>/getMe
twilio-token TWILIO_AUTH_TOKEN=<h32>
twilio-api-key SK<h32>
sendgrid-key SG.<u22>.<u43>
mailgun-key key-<h32>
mailchimp-key <h32>-us14
brevo-key xkeysib-<h64>-<a16>
resend-key re_<a8>_<a24>
facebook-token EAA<a180>
datadog-key DD-API-KEY: <h32>
new-relic-key NRAK-<U27>
grafana-token glsa_<a32>_<h8>
sentry-token sntryu_<h64>
dynatrace-token dt0c01.<U24>.<U64>
posthog-key phx_<a47>
notion-token ntn_<d11><a35>
linear-key lin_api_<a40>
figma-token figd_<u40>
postman-key PMAK-<h24>-<h34>
hubspot-token pat-na1-<h8>-<h4>-<h4>-<h4>-<h12>
dropbox-token sl.<u140>
contentful-token CFPAT-<u43>
adobe-client-secret p8e-<a32>
readme-key rdme_<l70>
typeform-token tfp_<a44>_<a14>
mapbox-secret-token sk.eyJ<u80>.<u22>
jwt eyJ<u33>.eyJ<u120>.<u43>
url-password postgres://app:<a16>@db.internal.acme.io:5432/app
stripe-key https://sk_live_<a24>:<a7>@api.stripe.com
url-password redis://:<h32>@localhost:6379
url-password mysql://root:<a8>@#!<a8>@10.0.0.7/app
url-password jdbc:postgresql://db/app?user=app&password=<a20>&ssl=true
private-key -----BEGIN RSA PRIVATE KEY-----|<b64>|<b64>|<b22>==|-----END RSA PRIVATE KEY-----
private-key -----BEGIN PRIVATE KEY-----\\n<b64>\\n<b64>\\n<b20>\\n-----END PRIVATE KEY-----\\n
private-key -----BEGIN OPENSSH PRIVATE KEY-----|<b70>|<b70>
private-key <b64>|<b64>|<b20>|-----END EC PRIVATE KEY-----
private-key -----BEGIN PGP PRIVATE KEY BLOCK-----|Version: 2||<b64>|<b20>|=<b4>|-----END PGP PRIVATE KEY BLOCK-----
private-key 1→-----BEGIN PRIVATE KEY-----|2→<b64>|3→<b20>|4→-----END PRIVATE KEY-----
private-key ------BEGIN PRIVATE KEY-----|-<b64>|-<b20>|------END PRIVATE KEY-----
private-key Private-Lines: 2|<b64>|<b20>|Private-MAC: 0
encoded-private-key LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVkt<b900>";

pub struct Sample {
    pub kind: &'static str,
    pub text: String,
    /// The last long random part, which must never survive.
    pub core: String,
}

pub fn all(random: &mut fastrand::Rng) -> Vec<Sample> {
    let sample = |line: &'static str| {
        let (kind, template) = line.split_once(' ').unwrap();
        let (mut text, mut core) = (String::new(), String::new());
        for (index, piece) in template.split(['<', '>']).enumerate() {
            if index % 2 == 0 {
                text += &piece.replace('|', "\n");
                continue;
            }
            let part = characters(random, piece);
            text += &part;
            if part.len() >= 8 {
                core = part;
            }
        }
        Sample { kind, text, core }
    };
    TEMPLATES.lines().map(sample).collect()
}

pub fn github_token() -> String {
    format!("ghp_{}", characters(&mut fastrand::Rng::with_seed(1), "a36"))
}

pub fn characters(random: &mut fastrand::Rng, field: &str) -> String {
    let (alphabet, length) = field.split_at(1);
    let base62 = || ('0'..='9').chain('a'..='z').chain('A'..='Z');
    let alphabet: Vec<char> = match alphabet {
        "d" => base62().take(10).collect(),
        "h" => base62().take(16).collect(),
        "l" => base62().take(36).collect(),
        "U" => ('2'..='7').chain('A'..='Z').collect(),
        "a" => base62().collect(),
        "b" => base62().chain(['+', '/']).collect(),
        "u" => base62().chain(['-', '_']).collect(),
        other => panic!("unknown alphabet {other}"),
    };
    (0..length.parse().unwrap()).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}
