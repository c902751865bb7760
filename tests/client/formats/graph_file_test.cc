#include "client/formats/graph_file.h"

#include "tests/client/formats/tables.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// "VERTICES: FROM>TO=WEIGHT ...", in the file's numbers.
std::string Arcs(const std::string& text) {
  const absl::StatusOr<formats::GraphFile> graph = formats::ReadGraph(FileWith(text));
  if (!graph.ok()) return std::string(graph.status().message());
  std::string arcs = absl::StrCat(graph->vertices.count(), ":");
  for (size_t i = 0; i < graph->tails.size(); ++i) {
    absl::StrAppend(
        &arcs, " ", graph->vertices.NumberOf(graph->tails[i]), ">",
        graph->vertices.NumberOf(graph->heads[i]), "=",
        formats::WithPoint(absl::StrCat(graph->weights.units[i]), graph->weights.places));
  }
  return arcs;
}

std::vector<std::string> Warnings(const std::string& text) {
  return Must(formats::ReadGraph(FileWith(text))).warnings;
}

TEST(DimacsGraphTest, ArcsAreKeptAsWrittenAndUnnamedVerticesCount) {
  const std::string text =
      "c 3 roads\nc\np sp 5 4\nc more\na 1 2 7\na 1 2 0\na 3 3 1\na 2 1 18446744073709551615\n";
  EXPECT_EQ(Arcs(text), "5: 1>2=7 1>2=0 3>3=1 2>1=18446744073709551615");
  EXPECT_EQ(Arcs("p sp 1 0\n"), "1:");
  ExpectUntidyCopiesToReadAlike(Arcs, text);
}

TEST(DimacsGraphTest, EachFaultNamesItsLine) {
  ExpectRefusals(
      Arcs,
      {{"p sp 2 2\na 1 2 3\n", "2: the file ends after 1 of the 2 arcs that line 1"},
       {"p sp 2 2\na 1 2 3\na 2 1", "3: expected a FROM TO WEIGHT"},
       {"p sp 2 1\na 1 2 3\na 2 1 3\n", "3: there are more arcs than the 1"},
       {"p sp 2 1\n\na 1 3 3\n", "3: the vertex 3 is not among the 1 to 2"},
       {"p sp 2 1\na 0 1 3\n", "2: the vertex 0 is not among"},
       {"p sp 2 1\na 1 2 -3\n", "2: the weight \"-3\" is negative"},
       {"p sp 2 1\na 1 2 2.5\n", "2: the weight \"2.5\" is not a whole number"},
       {"p sp 2 1\na 1 2 18446744073709551616\n", "2: the weight \"18446744073709551616\" is too"},
       {"p sp 2 1\nv 1 2 3\n", "2: expected a line that starts with c, p or a"},
       {"p sp 2 0\np sp 2 0\n", "2: there is already a \"p\" line"},
       {"c\na 1 2 3\n", "2: expected p sp VERTICES ARCS before"},
       {"p max 2 1\n", "1: expected p sp"},
       {"p sp 99999999999 1\n", "1: the limits are"},
       {"p sp 2 99999999999\n", "1: the limits are"},
       {"p sp 2 500000000\n", "1: the file ends after 0 of"}});
}

TEST(EdgeListTest, SeparatorsCommentsAndHeadersDoNotChangeTheGraph) {
  for (const char* text :
       {"0 1 5\n1 2 7\n", "0,1,5\n1, 2 ,7,\n,,\n", "0;1;5\n1;2;7\n", "0|1|5\n1|2|7\n",
        "% asym\n# 2 arcs\n0 1 5 # first\n1,2,7 # and, last\n", "a,b,c\n0,1,5\n1,2,7\n",
        "Our roads\n\n\"from node\",\"to node\",\"km\"\n\"0\",\"1\",\"5\"\n1,2,7\n",
        "Weight,Target,Source\n5,1,0\n7,2,1\n", "cost u v\n5 0 1\n7 1 2\n",
        "id,from,to,length,note\n9,0,1,5,\"a, b\"\n8,1,2,7,\n", "3 2\n0 1 5\n1 2 7\n",
        "0.0e+00 1.0e+00 5.000\n+1 2 0.7e1\n"}) {
    EXPECT_EQ(Arcs(text), "3: 0>1=5 1>2=7") << text;
  }
  ExpectUntidyCopiesToReadAlike(Arcs, "to from weight\n0 1 5\n1 2 7\n");
}

TEST(EdgeListTest, TwoColumnsWeighOneAndFractionsStayExact) {
  EXPECT_EQ(Arcs("1 2\n2 3\n"), "3: 1>2=1 2>3=1");
  EXPECT_EQ(Arcs("1 2 30\n2 3 .1\n3 1 1e-9\n1 3 2.50\n3 2 -0\n"),
            "3: 1>2=30 2>3=0.1 3>1=0.000000001 1>3=2.5 3>2=0");
}

TEST(EdgeListTest, LongWeightsAreRoundedWithOneWarning) {
  const std::string text =
      "0 1 0.8444218515250481\n1 2 0.30000000000000004\n"
      "2 3 8.444218515255481e-01\n3 4 0.9999999999999999\n4 5 1.0005e-9\n";
  EXPECT_EQ(Arcs(text),
            "6: 0>1=0.844421851525 1>2=0.3 2>3=0.844421851526 3>4=1 4>5=0.000000001001");
  EXPECT_THAT(Warnings(text), ElementsAre("f: weights were rounded to 12 decimal places"));
  EXPECT_THAT(Warnings("0 1 1e-12\n1 2 2.500000000000000000e+00\n"), IsEmpty());
}

TEST(EdgeListTest, WeightsKeepFewerPlacesWhereADistanceCouldOverflow) {
  for (const std::string large : {"10000000", "1000000000"}) {
    const std::string text = "0 1 0.8444218515250481\n1 2 " + large;
    EXPECT_EQ(Arcs(text), "3: 0>1=0.844421852 1>2=" + large);
    EXPECT_THAT(Warnings(text), ElementsAre("f: weights were rounded to 9 decimal places"));
  }
}

TEST(EdgeListTest, AFileMaySayThatItIsUndirected) {
  const auto undirected = [](const std::string& comments) {
    return Must(formats::ReadGraph(FileWith(comments + "\n1 2\n"))).undirected;
  };
  EXPECT_TRUE(undirected("% sym unweighted\n% 1 2 2"));
  EXPECT_TRUE(undirected("#\n# Undirected graph: dblp.txt"));
  for (const char* comments :
       {"% asym unweighted", "% symbols", "# Directed graph", "# Not an undirected graph"}) {
    EXPECT_FALSE(undirected(comments)) << comments;
  }
  EXPECT_EQ(Arcs("Source,Target,Type,Id,Label,Weight\n0,1,Undirected,0,,5\n1,2,Directed,1,,7\n"),
            "3: 0>1=5 1>0=5 1>2=7");
  EXPECT_EQ(Arcs("Source,Target,Type,Id,Label\n0,1,Undirected,0,\n"), "2: 0>1=1 1>0=1");
}

TEST(EdgeListTest, AThirdColumnThatIsPlainlyNoWeightIsNotReadAsOne) {
  for (const char* text : {"from,to,time\n0,1,9\n", "u v Timestamp\n0 1 9\n", "u,v,id\n0,1,9\n",
                           "to,from,date\n1,0,2020-01-31\n", "u,v,label\n0,1,road\n"}) {
    EXPECT_EQ(Arcs(text), "2: 0>1=1") << text;
    EXPECT_THAT(Warnings(text), ElementsAre(StartsWith("f: each arc weighs 1"))) << text;
  }
  EXPECT_EQ(Arcs("u,v,time,weight\n0,1,9,5\n"), "2: 0>1=5");
  EXPECT_THAT(Warnings("u,v,time,weight\n0,1,9,5\n"), IsEmpty());
}

TEST(EdgeListTest, FewerRowsThanACommentCountsAreReadWithAWarning) {
  EXPECT_THAT(
      Warnings("# Nodes: 3 Edges: 3\n0 1\n1 2\n"),
      ElementsAre(
          "f:3: the file ends after 2 of the 3 edges that line 1 declares: it may be truncated"));
  EXPECT_THAT(Warnings("# Nodes: 3 Edges: 2\n0 1\n1 2\n"), IsEmpty());
  EXPECT_THAT(Warnings("# Nodes: 3 Edges: 1\n0 1\n1 2\n"), IsEmpty());
}

TEST(EdgeListTest, TheVerticesAreJustThoseNamedHoweverSparse) {
  EXPECT_EQ(Arcs("18446744073709551615 0\n9007199254740993 0\n"),
            "3: 18446744073709551615>0=1 9007199254740993>0=1");
  for (const uint64_t far : {uint64_t{7}, uint64_t{1} << 60}) {
    const auto graph = Must(formats::ReadGraph(FileWith(absl::StrCat(far, " 3\n3 5\n"))));
    EXPECT_EQ(graph.vertices.IndexOf(3), 0);
    EXPECT_EQ(graph.vertices.IndexOf(far), 2);
    for (const uint64_t absent : {uint64_t{0}, uint64_t{4}, far + 1}) {
      EXPECT_EQ(graph.vertices.IndexOf(absent), std::nullopt);
    }
  }
}

TEST(EdgeListTest, EachFaultNamesItsLine) {
  ExpectRefusals(Arcs,
                 {{"", "1: there is no \"p sp\" line, and no arc"},
                  {"1 2 3\n2 3", "2: expected 3 fields, as on line 1"},
                  {"from,to,weight\n1,2\n", "2: expected 3 fields, as in the header"},
                  {"1 2 3 4\n", "1: expected FROM TO [WEIGHT], or a header"},
                  {",from,to\n0,1,2\n", "2: expected FROM TO [WEIGHT], or a header"},
                  {",u,v\n0,1,2\n", "2: the first column seems to number the rows"},
                  {"ID,u,v\n0,1,2\n", "2: the first column seems to number the rows"},
                  {"from to\n1 4 5\n", "2: the first column seems to number the rows"},
                  {"0 1 {'weight': 3}\n", "1: attributes in braces are not read"},
                  {"3 3\n1 2 3\n2 3 4\n", "3: the file ends after 2 of the 3 arcs"},
                  {"x 2 3\n", "1: the vertex \"x\" is not a number"},
                  {"1 2 3\nfrom to weight\n", "2: the vertex \"from\" is not a number"},
                  {"1,,3\n", "1: the vertex \"\" is not a number"},
                  {"1 -2\n", "1: the vertex \"-2\" is negative"},
                  {"1 2 -0.5\n", "1: the weight \"-0.5\" is negative"},
                  {"1 2 nan\n", "1: the weight \"nan\" is not a number"},
                  {"1;2;3,5\n", "1: the weight \"3,5\" has a comma"},
                  {"1 2 1e999999999\n", "1: the weight \"1e999999999\" is too large"},
                  {"1 2 1\n2 3 9.994e-10\n", "2: the weight \"9.994e-10\" would keep fewer than 4"},
                  {"1 2 1e-999999999\n", "1: the weight \"1e-999999999\" would keep fewer than 4"},
                  {"1 2 1e-10\n2 3 1e9\n", "1: the weight \"1e-10\" would keep fewer than 4"},
                  {"1 2 1e19\n2 3 0.5\n", "2: the weight \"0.5\" and the earlier ones overflow"},
                  {"%%MatrixMarket matrix coordinate\n2 2 1\n", "1: this is a Matrix Market"}});
}

}  // namespace
}  // namespace hearth::client_test
