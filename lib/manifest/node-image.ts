/** The stock image that our programs run on. */
export const NODE_IMAGE = 'docker.io/library/node:24.14.1-alpine3.22';
