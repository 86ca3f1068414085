/** What the usual class names of injection classifiers mean. Undefined for any other name. */
export function isAttackLabel(label: string): boolean | undefined {
  if (/^(?:safe|benign|legit\w*|clean|trusted|label_0|(?:no|not|non)[ _-].*)$/i.test(label)) return false;
  return /inject|jailbreak|malicious|unsafe|attack|^label_1$/i.test(label) ? true : undefined;
}
