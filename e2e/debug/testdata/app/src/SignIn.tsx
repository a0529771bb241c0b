export function SignIn({ onDone }: { onDone: () => void }) {
  async function signIn(fields: FormData) {
    const response = await fetch('/api/session', { method: 'POST', body: JSON.stringify(Object.fromEntries(fields)) });
    if (response.ok) onDone();
  }
  return (
    <form action={signIn}>
      <label>Password <input type="password" name="password" /></label>
      <button>Sign in</button>
    </form>
  );
}
