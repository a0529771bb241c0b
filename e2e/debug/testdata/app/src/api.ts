import axios from 'axios';

// With an interceptor, axios sends from a later microtask, where the caller's stack is gone.
axios.interceptors.request.use(async config => config);

export async function query(text: string) {
  return (await axios.post('/api/graphql', { query: text })).data;
}
