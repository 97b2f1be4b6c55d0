language: typescript
app: npx tsx apps/main.ts
