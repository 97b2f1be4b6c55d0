import { PASSWORD_HASH } from './hashes';
import { matchesOf, type SecretSign, signAt } from './sign';

/** Formats that nothing else has. Each starts with fixed text and is bounded, which keeps the search linear. */
const TOKEN_FORMATS: readonly (readonly [kind: string, format: RegExp])[] = [
  ['a GitHub token', /gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{82}/],
  ['a GitLab token', /gl(?:pat|dt|rt|ptt|oas|agent|soat|ft|ffct|imt|cbt)-[\w-]{20,300}|GR1348941[\w-]{20}/],
  ['an Atlassian token', /AT[AC]TT3[\w=-]{150,250}/],
  ['a Slack token', /xox[abeprs]-\d{1,14}-[A-Za-z\d-]{18,200}|xapp-\d-[A-Z\d]{9,12}-\d{10,14}-[a-z\d]{32,64}/],
  ['a Slack webhook', /hooks\.slack\.com\/services\/T[A-Z\d]{3,12}\/B[A-Z\d]{3,12}\/[A-Za-z\d]{10,32}/],
  ['a Discord webhook', /discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60,80}/],
  ['a Teams webhook', /webhook\.office\.com\/webhookb2\/[\da-f@-]{73}\/IncomingWebhook\/[\da-f]{32}/],
  ['a Telegram token', /bot\d{8,10}:AA[\w-]{33}/],
  ['a Vault token', /hv[sb]\.(?:CAES|AAAA)[\w-]{20,300}|hv[sr]\.[A-Za-z\d]{24}/],
  ['a Terraform token', /atlasv1\.[\w=-]{60,70}/],
  ['an age private key', /AGE-SECRET-KEY-1[A-Z\d]{58}/],
  ['an Azure storage key', /AccountKey=[A-Za-z\d+/]{86}==/],
  ['a Google OAuth secret', /GOCSPX-[\w-]{28}|ya29\.[\w-]{60,300}/],
  ['a DigitalOcean token', /do[opr]_v1_[\da-f]{64}/],
  ['an OpenShift token', /sha256~[\w-]{43}/],
  ['a Docker Hub token', /dckr_[po]at_[\w-]{27,40}/],
  ['an Artifactory token', /AKCp[A-Za-z\d]{69}|cmVmdGtu[A-Za-z\d]{56}/],
  ['an npm token', /npm_[A-Za-z\d]{36}/],
  ['a PyPI token', /pypi-AgEIcHlwaS5vcmc[\w-]{50,300}/],
  ['a RubyGems token', /rubygems_[\da-f]{48}/],
  ['a Grafana token', /glsa_[A-Za-z\d]{32}_[\dA-Fa-f]{8}|glc_[A-Za-z\d+/]{32,400}/],
  ['a Dynatrace token', /dt0c01\.[A-Z\d]{24}\.[A-Z\d]{64}/],
  ['a Sentry token', /sntryu_[\da-f]{64}|sntrys_eyJ[A-Za-z\d+/]{60,400}/],
  ['a Databricks token', /dapi[\da-f]{32}/],
  ['a Doppler token', /dp\.(?:pt|sa|st(?:\.[\w-]{2,35})?)\.[A-Za-z\d]{40,44}/],
  ['a 1Password token', /ops_eyJ[A-Za-z\d+/]{250}/],
  ['a Pulumi token', /pul-[\da-f]{40}/],
  ['a Stripe key', /[sr]k_live_[A-Za-z\d]{24,99}/],
  ['a SendGrid key', /SG\.[\w-]{22}\.[\w-]{43}/],
  ['a Shopify token', /shp(?:at|ca|pa|ss)_[\da-fA-F]{32}/],
  ['an OpenAI key', /sk-[\w-]{20,90}T3BlbkFJ[\w-]{20,80}/],
  ['an Anthropic key', /sk-ant-[a-z]{3,5}\d\d-[\w-]{93}AA/],
  ['a Hugging Face token', /hf_[A-Za-z]{34}(?![\w-])/],
];

/** Formats that are often public on purpose, or only half of a login. */
const GUESSED_FORMATS: typeof TOKEN_FORMATS = [
  ['an AWS access key', /A[KS]IA[A-Z2-7]{16}(?![A-Za-z\d+/])/],
  ['a Google API key', /AIza[\w-]{35}(?![\w-])/],
  ['a JSON Web Token', /eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,700}/],
  ['a password hash', PASSWORD_HASH],
  ['a signed URL', /(?:sig|X-Amz-Signature|X-Goog-Signature)=[A-Za-z\d%+/]{40,512}/],
];

const FORMATS = [...TOKEN_FORMATS, ...GUESSED_FORMATS];
const ANY_FORMAT = new RegExp(`(?<![\\w+-])(?:${FORMATS.map(([, { source }]) => `(${source})`).join('|')})`, 'g');
/** A manual's stand-in, or words that happen to follow a prefix. */
const EXAMPLE = /x{8}|X{8}|example|EXAMPLE|^(?:[a-z]{2,}[-_]){3}[a-z]/;

export function findTokens(text: string): SecretSign[] {
  return matchesOf(ANY_FORMAT, text)
    .filter(([token]) => !EXAMPLE.test(token))
    .map((match) => {
      const index = match.slice(1).findIndex((group) => group !== undefined);
      return signAt(match, FORMATS[index][0], index < TOKEN_FORMATS.length);
    });
}
