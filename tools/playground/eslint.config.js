import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreVoidReturningFunctions: true, ignoreArrowShorthand: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      'no-restricted-syntax': [
        'error',
        {
          selector: ':matches(Identifier, JSXIdentifier)[name=/(inner|outer|Inner|Adjacent)HTML$/]',
          message: "A guest's text must never become markup.",
        },
      ],
    },
  },
  // The tests hold code for the page too.
  { files: ['**/tests/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  // Emscripten joins these into one script. The bridge has its macros, which are not JavaScript.
  { files: ['host/node/*.js'], languageOptions: { sourceType: 'script', globals: globals.node } },
  { ignores: ['host/node/bridge.js'] },
);
