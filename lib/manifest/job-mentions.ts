import { type FieldPath, type KubeObject, listAt, stringAt, withField } from './object';
import { containersOf, podSpecsOf } from './pods';

/** `job/NAME`, `jobs.batch NAME`, `--job=NAME`, `job-name=NAME`, and k8s-wait-for's `job-wr NAME`. */
const IN_TEXT =
  /(?<![\w/.]|\w-)(jobs?(?:\.batch)?\/|jobs?(?:\.batch|-w[er]|-name)? {1,9}|(?<=--)job=|job-name=)(["']?)([a-z\d][a-z\d.-]*)/g;
const WORD_BEFORE = /^(?:--)?jobs?(?:\.batch|-w[er]|-name)?$/;
const VARIABLE = /(?:^|_)JOB(?:_?NAME)?S?(?:_JSON)?$/i;

type Rename = (name: string) => string | undefined;

/** A word of a command or the value of a variable. */
interface Mention {
  /** From the container. */
  readonly path: FieldPath;
  /** The word before it, or the variable's name, says that it is a Job's name, or a list of them. */
  readonly isJobName: boolean;
}

/** A copy with Jobs renamed in containers' commands and variables, wherever the text can only mean a Job. */
export function withJobNames(object: KubeObject, rename: Rename): KubeObject {
  let result = object;
  for (const pod of podSpecsOf(object)) {
    for (const { container, path: containerPath } of containersOf(pod.spec)) {
      for (const { path, isJobName } of possibleMentions(container)) {
        const text = stringAt(container, ...path);
        if (text === undefined) continue;
        const renamed = isJobName ? renameInList(text, rename) : renameInText(text, rename);
        if (renamed !== text) result = withField(result, [...pod.path, ...containerPath, ...path], renamed);
      }
    }
  }
  return result;
}

function* possibleMentions(container: unknown): Iterable<Mention> {
  let previousWord = '';
  for (const list of ['command', 'args']) {
    for (const [index, word] of listAt(container, list).entries()) {
      yield { path: [list, index], isJobName: WORD_BEFORE.test(previousWord) };
      previousWord = typeof word === 'string' ? word : '';
    }
  }
  for (const [index, variable] of listAt(container, 'env').entries()) {
    yield { path: ['env', index, 'value'], isJobName: VARIABLE.test(stringAt(variable, 'name') ?? '') };
  }
}

/** `a`, `a,b`, `a b`, or with a namespace `shop:a`. */
function renameInList(text: string, rename: Rename): string {
  return text.replace(/[\w.-]+(?![\w.:/-])/g, (name) => rename(name) ?? name);
}

function renameInText(text: string, rename: Rename): string {
  return text.replace(
    IN_TEXT,
    (_, prefix: string, quote: string, name: string) => prefix + quote + (rename(name) ?? name),
  );
}
